"""The data that a tool asks for: from the store, refreshed from its source when stale."""
