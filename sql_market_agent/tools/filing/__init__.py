"""One filing or attached document: its text, its figures and its changes. Start reading at `tool.py`."""
