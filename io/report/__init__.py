"""`drove plot`. The program carries these files as text, and src/cli/plot.c hands them to a Python."""
