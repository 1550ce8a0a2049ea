"""A follow-up, which repeats the last request with one thing changed."""
