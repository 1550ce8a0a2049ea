"""The network: the only place that knows the data services."""
