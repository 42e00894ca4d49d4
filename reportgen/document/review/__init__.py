"""The sections of a review: groups, errors, replacing a model, raters, shift and the partial order."""
