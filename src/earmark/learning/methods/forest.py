"""scikit-learn's random forest, without the checks and copies that slow a small fit."""

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeRegressor

from earmark.learning.pool import Flags, Floats, Rows

_LARGEST_SEED = np.iinfo(np.int32).max


class Forest:
    """The trees of `RandomForestClassifier(n_trees, random_state=seed)`, but for ties between splits.

    They are regression trees on one-hot outcomes. Their squared error is the Gini impurity, and they skip
    a check of the labels that takes longer than a small fit.
    """

    def __init__(self, vectors: Floats, outcomes: Rows, n_outcomes: int, *, n_trees: int, seed: int) -> None:
        n = len(vectors)
        vectors = np.asarray(vectors, np.float32)
        self._seen, seen_outcomes = np.unique(outcomes, return_inverse=True)
        one_hot = np.eye(len(self._seen))[seen_outcomes]
        self._n_outcomes = n_outcomes
        self._trees: list[DecisionTreeRegressor] = []
        state = np.random.RandomState(seed)
        with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
            for tree_seed in state.randint(_LARGEST_SEED, size=n_trees):
                state.seed(tree_seed)
                drawn = state.randint(0, n, n)
                state.seed(tree_seed)
                tree = DecisionTreeRegressor(max_features="sqrt", random_state=state)
                self._trees.append(tree.fit(vectors[drawn], one_hot[drawn], check_input=False))

    def __call__(self, vectors: Floats) -> Floats:
        vectors = np.asarray(vectors, np.float32)
        chances = np.zeros((len(vectors), self._n_outcomes), np.float32)
        total = sum(tree.predict(vectors, check_input=False) for tree in self._trees)
        chances[:, self._seen] = np.reshape(total, (len(vectors), len(self._seen))) / len(self._trees)
        return chances

    def second_outcome(self, columns: Floats) -> Floats:
        """The chance of outcome 1, from transposed vectors.

        Small trees are quicker to apply to all rows at once, a split at a time, than row by row.
        """
        n = columns.shape[1]
        votes = np.zeros(n, np.min_scalar_type(len(self._trees)))
        split_votes = np.zeros(n, np.float32)  # from leaves where equal vectors had different answers
        everyone = np.ones(n, bool)
        for tree in (each.tree_ for each in self._trees):
            lefts, rights = tree.children_left.tolist(), tree.children_right.tolist()
            features = tree.feature.tolist()
            shares = tree.value[:, self._seen == 1, 0].sum(axis=1).tolist()
            cuts = tree.threshold.astype(np.float32)
            cuts = np.where(cuts > tree.threshold, np.nextafter(cuts, -np.inf), cuts)
            pending: list[tuple[int, Flags]] = [(0, everyone)]
            while pending:
                node, reached = pending.pop()
                if lefts[node] != rights[node]:  # they are equal at a leaf
                    left = columns[features[node]] <= cuts[node]
                    left &= reached
                    if shares[lefts[node]]:
                        pending.append((lefts[node], left))
                    if shares[rights[node]]:
                        pending.append((rights[node], reached ^ left))
                elif shares[node] == 1:
                    votes += reached.view(np.uint8)
                elif shares[node]:
                    split_votes[reached] += shares[node]
        return (votes + split_votes) / np.float32(len(self._trees))
