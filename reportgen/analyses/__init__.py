"""One module per analysis: a Setting in, findings out. `registry` lists them."""
