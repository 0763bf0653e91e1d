"""One file for each model. Its `build` turns the weights, if it has any, into a blueprint."""
