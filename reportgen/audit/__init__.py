"""Findings to verdicts: the claims, the reporting standard and the evaluation gaps."""
