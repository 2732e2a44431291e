"""The parts of compare.py, and the models that it runs on the peers."""
