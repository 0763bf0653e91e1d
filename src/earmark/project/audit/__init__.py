"""Blind answers that measure a model, and the figures that follow from them."""
