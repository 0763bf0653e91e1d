"""The default method. `method.py` puts it together, and docs/learning.md explains it."""
