"""The parts of benchmarks/scaling.py. docs/scaling.md says what it measures."""
