"""The database: the only place that holds our own SQL."""
