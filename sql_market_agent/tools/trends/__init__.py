"""Search interest, and research ideas from it. Start reading at `tool.py`."""
