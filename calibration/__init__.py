"""Simulates studies with a known truth through reportgen's own procedures, and counts how often they err."""
