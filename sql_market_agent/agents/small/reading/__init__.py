"""What a question mentions. Nothing here decides what it asks."""
