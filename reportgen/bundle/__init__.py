"""A study as one archive that can be read without reportgen, and checked with it: `pack` and `verify`."""
