"""Times whole commands beside their yardsticks, for docs/benchmarks.md."""
