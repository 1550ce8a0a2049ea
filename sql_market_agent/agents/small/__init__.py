"""The embedded model: a small one, run in this process, that fills in tool calls under a grammar."""
