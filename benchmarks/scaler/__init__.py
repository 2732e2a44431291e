"""The parts of benchmarks/scaling.py. docs/how-to/measuring-scaling.md says what it measures."""
