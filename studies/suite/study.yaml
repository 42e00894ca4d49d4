# Build with: reportgen build .      Repeat the experiment with: python run.py
title: A vote of three learners on ten small datasets

results: results.csv
ours: vote

methods:
  bayes: {label: Naive Bayes}
  logistic: {label: Logistic regression}
  knn: {label: 5-NN}
  tree: {label: Decision tree}
  forest: {label: Random forest}
  svm: {label: SVM}
  vote: {label: Soft vote}

datasets:
  iris: {label: Iris, kind: test_split, provenance: "Flower measurements from R. A. Fisher's paper."}
  wine: {label: Wine, kind: test_split, provenance: "Chemical analyses by M. Forina and others, from the UCI collection."}
  breast-cancer:
    label: Breast cancer
    kind: test_split
    provenance: Cell measurements by W. H. Wolberg, W. N. Street and O. L. Mangasarian (1995), from the UCI collection.
  digits:
    label: Digits
    kind: test_split
    provenance: Handwritten digits by E. Alpaydin and C. Kaynak (1998), from the UCI collection.
    known_biases: The split is random, so one writer's digits lie on both sides of it.
  diabetes:
    label: Diabetes
    kind: test_split
    provenance: Patient records from B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004).
    known_biases: The class is whether the disease progressed by more than the median, a cut with no clinical meaning.
  moons: {label: Moons (synthetic), kind: test_split, provenance: "Synthetic: two noisy half circles."}
  circles: {label: Circles (synthetic), kind: test_split, provenance: "Synthetic: one noisy circle inside another."}
  hastie:
    label: Hastie (synthetic)
    kind: test_split
    provenance: "Synthetic: whether a normal point in ten dimensions lies outside a sphere."
  hypercube:
    label: Hypercube (synthetic)
    kind: test_split
    provenance: "Synthetic: three classes of normal clusters, with 5 informative features among 20."
  friedman:
    label: Friedman (synthetic)
    kind: test_split
    provenance: "Synthetic: whether Friedman's first regression function exceeds its median."

metrics:
  accuracy: {percent: true, label: Accuracy}

costs:
  train_seconds: {kind: time, unit: s, label: Training time}
compute:
  hardware: one core of an AMD EPYC processor
  gpus: 0
  unreported: None. The learners keep scikit-learn's default hyperparameters.

# With no dataset, a claim is about the whole suite. This one was written with the results in view.
claims:
  - {id: beats-tree, metric: accuracy, beats: tree}

remit:
  focus: learner
  new_method: false
  motivation: Averaging unlike learners is common advice for when there is no time to tune any of them.
  goal: Find out whether an untuned vote of three learners is a safer default than a single untuned learner.
  perspective: Someone who needs a first model for a small table of numbers
  prompted_by: The need for a worked example that anyone can repeat on a laptop
  consumers: Readers who are learning to compare methods across datasets
  orientation: intrinsic
  kind: experiment
  type: black_box
  yardstick: given
  style: suggestive
  mode: quantitative

design:
  ends: Classify the rows of a small table of numbers.
  context: None. The models are studied alone and serve no product.
  constitution: >-
    Soft vote averages the class probabilities of logistic regression, 5-NN and a random forest. Every learner sees
    standardised features.
  factors: >-
    Five real and five synthetic datasets of 150 to 1,797 rows. They were chosen because they need no download, and
    are no sample of the problems that people meet.
  criteria: Accuracy, and CPU time to train.
  procedure: >-
    A fixed 40% of each dataset is its test set. Each of ten seeds draws 70% of the rest for training and seeds the
    learner, so the intervals describe these test sets and these pools.

gaps:
  provenance: >-
    The five real datasets are public and come with scikit-learn, whose descriptions say nothing of consent or pay.
    The other five are generated.
  social_responsibilities: >-
    Two datasets describe patients, without names. No patient or clinician was consulted, and these models are unfit
    for any medical decision.
  interpretive_epistemics: Each row has one label, which is taken as true. The real datasets record no second opinion.
