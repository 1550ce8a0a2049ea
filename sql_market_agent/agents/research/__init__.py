"""The research team: three ready plans that need no model, and a planned inquiry into any other question."""
