"""Document to files, through the templates."""
