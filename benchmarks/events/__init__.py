"""How true events' edges and bands are, and what they cost. See `docs/results.md`."""
