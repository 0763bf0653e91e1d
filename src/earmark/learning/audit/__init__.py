"""How good a frozen model is, from blind answers on a random sample of windows at every score.

These files reach SciPy as `scipy.special` and so on, which loads on first use: indexing need not wait for it.
"""
