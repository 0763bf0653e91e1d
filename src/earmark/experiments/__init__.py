"""The papers' experiments, and simulated labelling on a project's vectors."""
