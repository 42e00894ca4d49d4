"""`reportgen init`: a folder of results to a commented manifest, or a copy of an example."""
