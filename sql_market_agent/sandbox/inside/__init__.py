"""What runs in the fork server and its children. It is all imported before a child gives up reading our files."""
