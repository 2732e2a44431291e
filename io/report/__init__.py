"""`drove plot`. The program carries these files as text, and io/report/launch.c hands them to a Python."""
