"""This assistant against the same one built the usual way. Run it with `make bench`."""
