"""Answers become evidence about windows, and evidence becomes a snapshot of the model."""
