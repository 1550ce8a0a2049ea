"""Statements as an answer. `filing` words its own figures with `report` and `request` too."""
