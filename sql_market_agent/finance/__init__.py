"""Finance as pure functions: no network, no database."""
