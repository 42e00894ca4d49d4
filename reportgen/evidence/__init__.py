"""Records to evidence: roles, tidy tables, and the samples behind each number."""
