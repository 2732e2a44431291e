"""The four models as whole-array NumPy."""
