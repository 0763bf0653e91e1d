"""scikit-learn's random forest, tree for tree, without the checks that take most of a small fit's time."""

import numpy as np
from sklearn.tree._criterion import Gini
from sklearn.tree._splitter import BestSplitter
from sklearn.tree._tree import TREE_LEAF, DepthFirstTreeBuilder, Tree

from earmark.learning.pool import Flags, Floats, Rows

LARGEST_INT = np.iinfo(np.int32).max


class Forest:
    """Equal to `RandomForestClassifier(n_trees, random_state=seed)`."""

    def __init__(self, vectors: Floats, outcomes: Rows, n_outcomes: int, *, n_trees: int, seed: int) -> None:
        n, width = vectors.shape
        vectors = np.asfortranarray(vectors, np.float32)
        targets, sizes = outcomes.astype(np.float64)[:, None], np.array([n_outcomes], np.intp)
        state = np.random.RandomState(seed)
        self.trees = []
        for tree_seed in state.randint(LARGEST_INT, size=n_trees):
            state.seed(tree_seed)
            draws = np.bincount(state.randint(0, n, n), minlength=n).astype(np.float64)
            state.seed(tree_seed)
            splitter = BestSplitter(Gini(1, sizes), int(np.sqrt(width)), 1, 0.0, state, None)
            tree = Tree(width, sizes, 1)
            DepthFirstTreeBuilder(splitter, 2, 1, 0.0, LARGEST_INT, 0.0).build(tree, vectors, targets, draws)
            self.trees.append(tree)

    def __call__(self, vectors: Floats) -> Floats:
        vectors = np.asarray(vectors, np.float32)
        total = sum(tree.predict(vectors) for tree in self.trees)
        return np.asarray(total / len(self.trees), np.float32)

    def second_outcome(self, columns: Floats) -> Floats:
        """The chance of outcome 1, from transposed vectors.

        Small trees are quicker to apply to all rows at once, a split at a time, than row by row.
        """
        n = columns.shape[1]
        votes = np.zeros(n, np.min_scalar_type(len(self.trees)))
        split_votes = np.zeros(n, np.float32)  # from leaves where equal vectors had different answers
        everyone = np.ones(n, bool)
        for tree in self.trees:
            lefts, rights = tree.children_left.tolist(), tree.children_right.tolist()
            features, shares = tree.feature.tolist(), tree.value[:, 0, 1].tolist()
            cuts = tree.threshold.astype(np.float32)
            cuts = np.where(cuts > tree.threshold, np.nextafter(cuts, -np.inf), cuts)
            pending: list[tuple[int, Flags]] = [(0, everyone)]
            while pending:
                node, reached = pending.pop()
                if lefts[node] != TREE_LEAF:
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
        return (votes + split_votes) / np.float32(len(self.trees))
