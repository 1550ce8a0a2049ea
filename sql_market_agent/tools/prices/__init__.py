"""Prices, returns and risk. Start reading at `tool.py`."""
