"""How good a frozen model is, from blind answers on a random sample of windows at every score."""
