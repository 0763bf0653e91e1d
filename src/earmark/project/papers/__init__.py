"""The experiments of the two papers whose methods Earmark implements."""
