"""One module per file format: bytes to records that know their file and line."""
