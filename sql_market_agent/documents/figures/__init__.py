"""The numbers in one document: its inline XBRL, its statements and its other tables."""
