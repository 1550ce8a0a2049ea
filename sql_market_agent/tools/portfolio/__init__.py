"""A portfolio, from a holdings file or typed weights. Start reading at `tool.py`."""
