"""Makes a Python function or a Mesa model speak the protocol of docs/reference/worker-protocol.md."""
