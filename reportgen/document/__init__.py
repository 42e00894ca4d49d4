"""Report to Document: sections, tables, figures and prose as format-neutral nodes."""
