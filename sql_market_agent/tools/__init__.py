"""One file for each tool: resolve the arguments, call the layers below, return a Result."""
