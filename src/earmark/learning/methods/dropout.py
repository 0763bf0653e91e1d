"""One dense layer behind dropout that is never switched off: Gal and Ghahramani's Bayesian classifier."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from earmark.learning.pool import Floats, Rows, blocks


def draw_masks(rng: np.random.Generator, shape: tuple[int, ...], dropout: float) -> Floats:
    return np.divide(rng.random(shape, np.float32) >= dropout, 1 - dropout, dtype=np.float32)


def hypotheses(inputs: Floats, layer: Floats, masks: Floats) -> tuple[Floats, Floats]:
    """The mean class probabilities over the masks, and each class's share of their votes.

    `layer` is classes by inputs, with the bias last.
    """
    n_classes = len(layer)
    weights = (layer[:, None, :-1] * masks).reshape(n_classes * len(masks), -1)
    posterior, votes = np.empty((2, len(inputs), n_classes), np.float32)
    for start, stop in blocks(0, len(inputs), 1024):
        logits = (weights @ inputs[start:stop].T).reshape(n_classes, len(masks), -1) + layer[:, -1:, None]
        posterior[start:stop] = softmax(logits, axis=0).mean(axis=1).T
        winners = logits == logits.max(axis=0)
        votes[start:stop] = (winners / winners.sum(axis=0, dtype=np.float32)).mean(axis=1).T
    return posterior, votes


class DenseLayer:
    """Trained by Adam on cross-entropy, a minibatch at a time."""

    def __init__(self, width: int, n_classes: int, *, rate: float, decay: float) -> None:
        self.rate, self.decay = rate, decay
        self.parameters, self._mean, self._square = np.zeros((3, n_classes, width + 1), np.float32)
        self._steps = 0

    def step(self, inputs: Floats, classes: Rows) -> None:
        """`inputs` have been through dropout already."""
        errors: NDArray[np.float32] = softmax(
            inputs @ self.parameters[:, :-1].T + self.parameters[:, -1], axis=1
        )
        errors[np.arange(len(classes)), classes] -= 1
        errors /= len(classes)
        gradient = np.column_stack([errors.T @ inputs, errors.sum(axis=0)]) + self.decay * self.parameters
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        spread = np.sqrt(self._square / (1 - 0.999**self._steps)) + 1e-8
        self.parameters = self.parameters - self.rate / (1 - 0.9**self._steps) * self._mean / spread
