"""The kinds of request that the model picks among, and the tool calls that each becomes."""
