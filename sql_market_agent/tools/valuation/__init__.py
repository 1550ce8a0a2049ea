"""A DCF and peer multiples. Start reading at `tool.py`."""
