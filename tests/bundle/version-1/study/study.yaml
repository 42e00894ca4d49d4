# A tiny study with made-up numbers, from which ../bundle.zip was made.
title: A bundle of format version 1
results: runs.csv
predictions: {path: "predictions/{method}.csv", set: {dataset: items}}
ours: new
metrics: {accuracy: {percent: true, digits: 1}}
claims:
  - {id: runs, dataset: runs, beats: old}
  - {id: items, dataset: items, beats: old}
