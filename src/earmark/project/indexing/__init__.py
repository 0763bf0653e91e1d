"""Recordings become vectors, with their sites and clock times."""
