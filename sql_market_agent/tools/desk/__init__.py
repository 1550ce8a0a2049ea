"""Tools that only the app's pages call. No model is told of them, so they cost no tokens."""
