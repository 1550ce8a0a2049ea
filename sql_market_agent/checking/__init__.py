"""The check of what a model writes and computes against the thread's evidence. Start reading at `check.py`."""
