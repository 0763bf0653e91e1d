"""How many labels the default method needs, beside every rival: `python -m benchmarks.labels`."""
