"""Dropout-based and medoid-based active learning."""

import numpy as np
import pytest
from scipy.special import entr

from earmark import Learner
from earmark.errors import UsageError
from earmark.learning.engine import Engine
from earmark.learning.method import Candidates, LabelledVectors, Task
from earmark.learning.methods import make_method, medoids
from earmark.learning.methods.dropout import DenseLayer, draw_masks, hypotheses
from earmark.learning.pool import ArrayPool

RNG = np.random.default_rng(0)
SIDES = np.arange(42) % 2
TWO_KINDS = (RNG.normal(0, 0.2, (42, 16)) + 2 * SIDES[:, None] - 1).astype(np.float32)


def fitted_dal(options, vectors=TWO_KINDS):
    method = make_method(f"dal:{options}", Task(2, exclusive=True))
    method.look(Candidates(ArrayPool(vectors), np.arange(len(vectors)), np.ones(len(vectors), bool)))
    method.fit(LabelledVectors(vectors[:2], np.eye(2, dtype=np.int8), np.arange(2)))
    return method


def test_each_mask_casts_one_vote_and_the_posterior_is_their_mean():
    layer = np.array([[np.log(3), 0, 0], [0, np.log(9), 0]], np.float32)
    masks = np.array([[1, 0], [1, 0], [1, 0], [0, 1]], np.float32)
    posterior, votes = hypotheses(np.ones((1, 2), np.float32), layer, masks)
    assert votes.tolist() == [[0.75, 0.25]]
    assert posterior[0, 0] == pytest.approx((3 * 3 / 4 + 1 / 10) / 4)


def test_dropout_drops_half_and_keeps_the_mean():
    masks = draw_masks(np.random.default_rng(0), (100, 100), 0.5)
    assert set(masks.ravel()) == {0, 2}
    assert masks.mean() == pytest.approx(1, abs=0.03)


def test_the_dense_layer_trains_as_pytorchs_adam_does():
    torch = pytest.importorskip("torch")
    ours, theirs = DenseLayer(16, 2, rate=0.01, decay=0.1), torch.zeros(2, 17, requires_grad=True)
    adam = torch.optim.Adam([theirs], lr=0.01, weight_decay=0.1)
    for _ in range(5):
        ours.step(TWO_KINDS[:9], SIDES[:9])
        adam.zero_grad()
        logits = torch.tensor(TWO_KINDS[:9]) @ theirs[:, :-1].T + theirs[:, -1]
        torch.nn.functional.cross_entropy(logits, torch.tensor(SIDES[:9])).backward()
        adam.step()
    np.testing.assert_allclose(ours.parameters, theirs.detach(), atol=1e-5)


def test_dal_asks_where_the_votes_are_split():
    vectors = TWO_KINDS.copy()
    vectors[17] = np.repeat([1, -1], 8)
    method = fitted_dal("", vectors)
    assert method.choose(np.arange(42) >= 2, 1, None)[0].row == 17
    assert (
        entr(hypotheses(method.unit, method.layer.parameters, method.vote_masks)[1]).sum(axis=1).argmax()
        == 17
    )


@pytest.mark.parametrize(
    ("options", "pseudo_share"),
    [
        ("theta=0,alpha=1", 40 / 42),
        ("theta=0,alpha=0.01", 0.4 / 2.4),
        ("theta=0,alpha=0", 0),
        ("theta=1,alpha=1", 0),
    ],
)
def test_pseudo_labels_are_drawn_alpha_times_as_often_as_answers(options, pseudo_share):
    sources, outcomes = fitted_dal(options).minibatches(np.random.default_rng(0))
    assert (sources >= 0).mean() == pytest.approx(pseudo_share, rel=0.06)
    assert (outcomes[sources >= 0] == SIDES[sources[sources >= 0]]).all()


def test_only_predictions_above_theta_become_pseudo_labels():
    vectors = TWO_KINDS.copy()
    vectors[17] = np.repeat([1, -1], 8)
    assert np.setdiff1d(np.arange(42), fitted_dal("theta=0.75,rate=0.02", vectors).pseudo_rows).tolist() == [
        17
    ]


def test_symmetric_kl_has_its_textbook_value():
    # N(0, 1) and N(2, 4) differ by (1/4 + 4 + 4 (1/4 + 1) - 2) / 2, and the second axis is the same in both.
    gaussians = np.array([[0.0, 5], [2, 5]]), np.array([np.diag([1.0, 3]), np.diag([4.0, 3])])
    np.testing.assert_allclose(medoids.symmetric_kl(gaussians), [[0, 3.625], [3.625, 0]], atol=1e-5)


def test_k_medoids_finds_the_middle_of_each_group():
    points = np.array([0, 1, 2, 3, 4, 20, 21, 22, 50], np.float32)
    found, clusters = medoids.k_medoids(abs(points[:, None] - points), 3, np.random.default_rng(0))
    assert points[found[clusters]].tolist() == [2] * 5 + [21] * 3 + [50]


def test_mal_asks_about_the_largest_clusters_first_and_spreads_their_labels():
    angles = np.radians([0, 2, 4, 6, 8, 118, 120, 122, 238, 240, 242, 244, 246, 248, 250])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    learner = Learner(vectors, ["a", "b", "c"], exclusive=True, method="mal:size=5")
    for row, name in ((11, "c"), (2, "a"), (6, "b")):
        assert learner.ask() == row
        learner.tell(row, [name])
    assert learner.predict(vectors).argmax(axis=1).tolist() == [0] * 5 + [1] * 3 + [2] * 7
    assert len(learner._engine.classifier().model(0).unit) == 15


def test_mal_measures_kl_divergence_on_means_and_covariances():
    # One mean and one variance a clip. KL goes by the ratio of variances, so 1 to 4 are the larger cluster.
    variances = [1, 2, 4, 1000, 4000]
    vectors = np.column_stack([np.zeros(5), variances])
    assert Learner(vectors, ["dog"], method="mal:size=2.5,distance=kl").ask() == 1
    with pytest.raises(UsageError, match="--embedder mfcc"):
        Learner(TWO_KINDS, ["dog"], method="mal:distance=kl").ask()


def test_mal_chooses_its_distance_by_what_the_vectors_are():
    def order(vectors, distance):
        engine = Engine(ArrayPool(vectors), 1, exclusive=False, method=f"mal:distance={distance}")
        return engine.propose(10)

    frames = np.random.default_rng(0).normal(size=(40, 20, 50))
    mfccs = np.array([[*clip.mean(axis=1), *np.cov(clip)[np.triu_indices(20)]] for clip in frames])
    assert order(mfccs, "auto") == order(mfccs, "kl") != order(mfccs, "cosine")
    others = abs(frames.reshape(40, -1)[:, :230])
    assert order(others, "auto") == order(others, "cosine")
