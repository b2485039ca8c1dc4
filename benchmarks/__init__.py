"""Accuracy, speed and memory beside other filters. `docs/benchmarks.md` has the methods and results."""
