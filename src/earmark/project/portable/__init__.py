"""A model as one file, and running it on audio that no project holds."""
