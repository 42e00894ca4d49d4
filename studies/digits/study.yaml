# Build with: reportgen build .      Repeat the experiment with: python run.py
title: Stroke features for handwritten digits
venue: neurips

results: results/{method}.csv
ours: stroke

methods:
  logistic: {label: Logistic regression}
  knn: {label: 3-NN}
  forest: {label: Random forest}
  mlp: {label: MLP}
  svm: {label: Pixel SVM}
  stroke: {label: Stroke SVM}
  stroke-no-deskew: {label: No deskewing}
  stroke-no-directions: {label: No stroke directions}
  stroke-no-shifts: {label: No shifted copies}

datasets:
  clean:
    label: Clean
    kind: test_split
    provenance: >-
      The last 597 of the 1,797 images in scikit-learn's copy of the UCI Optical Recognition of Handwritten Digits
      data, made by E. Alpaydin and C. Kaynak (1998).
    known_biases: Thirteen people wrote all the digits on a printed form, and each image is reduced to 8 × 8 pixels.
  noisy:
    label: Noisy
    kind: perturbed
    reference: clean
    provenance: The clean test images with Gaussian noise added, its SD a fifth of the range of a pixel.
    known_biases: The noise is simulated and independent from pixel to pixel, unlike smudges or a poor scan.

metrics:
  accuracy: {percent: true, label: Accuracy}
  macro_f1: {percent: true, label: Macro F1}

costs:
  train_seconds: {kind: time, unit: s, label: Training time}
  parameters: {kind: parameters, label: Parameters}
  latency_ms: {kind: latency, unit: ms, label: Latency}
compute:
  hardware: one core of an AMD EPYC processor
  gpus: 0
  unreported: None. Every hyperparameter was set once, and none was tuned.

ablations:
  - full: stroke
    without:
      deskewing: stroke-no-deskew
      stroke directions: stroke-no-directions
      shifted copies: stroke-no-shifts

curves:
  size: 800

# These were written with the results in view. None is made for the noisy images, where Pixel SVM and 3-NN do better.
claims:
  - {id: beats-pixel-svm, metric: accuracy, dataset: clean, beats: svm}
  - {id: beats-knn, metric: accuracy, dataset: clean, beats: knn}
  - {id: clean-floor, metric: accuracy, dataset: clean, at_least: 0.97}

tables:
  headline:
    rows: method
    columns: dataset
    metrics: accuracy
    methods: [logistic, knn, forest, mlp, svm, stroke]
    costs: [train_seconds, parameters]
    label: tab:headline

remit:
  focus: learner
  motivation: With few labelled examples, what is known about handwriting may stand in for data.
  goal: Find out whether three classic steps improve an SVM on small digit images, and at what cost.
  perspective: Someone who chooses a classifier for a small image dataset
  prompted_by: The need for a worked example that anyone can repeat on a laptop
  consumers: Readers who are learning to report an experiment
  orientation: intrinsic
  kind: experiment
  type: glass_box
  yardstick: given
  style: indicative
  mode: quantitative
  data_sensitive: true

design:
  ends: Name the digit in an 8 × 8 grey image.
  context: None. The models are studied alone and serve no product.
  constitution: >-
    Stroke SVM shears each image upright, adds four copies of each training image shifted by half a pixel, and feeds
    the edge strength in eight directions to the same RBF support vector machine that Pixel SVM uses.
  factors: Six training-set sizes from 25 to 800 images, clean and noisy test images, and each step left out in turn.
  criteria: >-
    Accuracy and macro F1; CPU time to train; the count of fitted numbers, stored examples included; CPU time per
    image when the whole test set is predicted at once.
  procedure: >-
    Each of ten seeds draws a stratified training sample from the first 1,200 images and seeds the learner. All
    methods see the same samples and the same 597 test images, so the intervals describe this test set and this pool.

gaps:
  provenance: >-
    The images are public and come with scikit-learn. Their description does not say whether the writers agreed to
    this use or were paid.
  social_responsibilities: >-
    The images carry no names, and the models decide nothing about anyone. Nobody affected by digit recognition was
    consulted.
  interpretive_epistemics: >-
    Each image has one label, which is taken as true. Some digits are ambiguous at this resolution, and no second
    reading exists to show how many.
  # disaggregated_analyses and disparate_harms stay open: the files hold no writers and no single predictions.
