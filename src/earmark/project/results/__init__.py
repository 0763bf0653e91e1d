"""The events that a snapshot finds, and where the project stands."""
