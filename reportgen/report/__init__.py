"""The finding types and Report: the schema of report.json."""
