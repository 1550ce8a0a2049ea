"""Filings and attached documents: reading them, splitting them into sections, searching and comparing them."""
