"""Economic series. Start reading at `tool.py`."""
