"""Score tables: one builder for the standard tables and for the author's own."""
