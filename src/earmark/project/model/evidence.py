"""What the answers about stretches of time teach about a pool's windows."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from earmark.learning.evidence import NO, UNKNOWN, YES, Evidence, Labels, no_rows
from earmark.learning.pool import Flags, Floats, Rows
from earmark.project.answers.account import Account, RecordingAccount
from earmark.project.answers.merges import Verdicts
from earmark.project.answers.rule import SettledAnswer
from earmark.project.core.pool import Seconds, StoredPool

_UNSURE = 2  # beside YES, NO and UNKNOWN, until a window has its label
_CODES = {"yes": YES, "no": NO, "unsure": _UNSURE}

_SAME_TIME_S = 1e-3
_TOUCH_S = 1e-6
_HOLDING_SHARE = 0.75  # of a yes, that a window must cover to hold the sound for certain
_LACKING_SHARE = 0.5  # of a window, that must have been heard without the sound
_LONG_WINDOWS = 8  # a stretch that touches more windows than this is sampled
_MAX_SAMPLED_ROWS = 20_000  # more would slow a key press and teach no more


class WindowLabels(NamedTuple):
    """What one recording's answers say of its windows."""

    rows: Rows
    labels: Labels
    unasked: Flags  # rows by classes: nobody has said yes, no or unsure
    turns: Rows  # of each row's latest answer; 0 for a row inside a long stretch
    bags: list[tuple[int, int, Rows]]  # a turn, a class's column, and rows of which at least one holds it


class EvidenceBuilder:
    """For one list of classes. It works again only on recordings whose answers or windows have changed."""

    def __init__(self, class_ids: Sequence[int], example: Callable[[int], Floats | None]) -> None:
        """`example` gives the vector of a recording from outside the pool, and None for any other."""
        self._columns = {class_id: column for column, class_id in enumerate(class_ids)}
        self._example = example
        self._labelled: WeakKeyDictionary[RecordingAccount, tuple[object, WindowLabels]] = WeakKeyDictionary()
        self._coded: dict[int, tuple[Verdicts, Labels]] = {}

    def evidence(self, pool: StoredPool, account: Account) -> Evidence:
        """All of an account's answers, in the order that they were given."""
        stride = _sampling_stride(pool, account)
        labelled, examples = [], []
        for recording_id, recording in sorted(account.recordings.items()):
            if rows := pool.rows_of(recording_id):
                known = self._labelled.get(recording)
                if known is None or known[0] != (rows, stride):
                    known = (rows, stride), self.window_labels(pool, recording.settled, stride)
                    self._labelled[recording] = known
                labelled.append(known[1])
            elif recording.settled and (vector := self._example(recording_id)) is not None:
                codes = np.max([self._codes(each.verdicts) for each in recording.settled], axis=0)
                examples.append((vector, np.where(codes == _UNSURE, UNKNOWN, codes).astype(np.int8)))

        labelled.append(self._nothing())
        all_rows = np.concatenate([each.rows for each in labelled])
        order = np.lexsort([all_rows, np.concatenate([each.turns for each in labelled])])
        labels = np.concatenate([each.labels for each in labelled])
        bags = sorted((bag for each in labelled for bag in each.bags), key=lambda bag: bag[0])
        unasked = np.concatenate([each.unasked for each in labelled])
        evidence = Evidence(all_rows[order], labels[order], [bag[1:] for bag in bags], unasked=unasked[order])
        if not examples:
            return evidence
        vectors, example_labels = (np.stack(column) for column in zip(*examples, strict=True))
        return replace(evidence, outside_vectors=vectors, outside_labels=example_labels)

    def window_labels(
        self, pool: StoredPool, settled: Sequence[SettledAnswer], stride: int = 1
    ) -> WindowLabels:
        """What one recording's answers say. Inside a long stretch, only each `stride`th window is labelled.

        A window holds a class if it covers most of a yes, and lacks it if half of it is no and none of it is
        yes or unsure. A yes that no one window covers is a bag. An answer about exactly one window speaks
        for that window alone, even where windows overlap.
        """
        if not settled:
            return self._nothing()
        recording_id = settled[0].stretch.recording_id
        first_row = pool.rows_of(recording_id).start
        pairs = _pair_up(settled, *pool.window_bounds(recording_id), stride, first_row)
        if not len(pairs.window):
            return self._nothing()
        codes = np.stack([self._codes(each.verdicts) for each in settled])
        said = codes[pairs.answer]
        windows, starts = np.unique(pairs.window, return_index=True)

        holding = pairs.speaks & (pairs.share_of_answer >= _HOLDING_SHARE)
        holds = np.logical_or.reduceat((said == YES) & holding[:, None], starts)
        may_hold = np.logical_or.reduceat((said == YES) | (said == _UNSURE), starts)
        heard = (pairs.share_of_window * pairs.speaks).astype(np.float32)
        lacks = np.add.reduceat((said == NO) * heard[:, None], starts) >= _LACKING_SHARE - _TOUCH_S
        labels = np.where(holds, YES, np.where(lacks & ~may_hold, NO, UNKNOWN)).astype(np.int8)

        answer_turns = np.array([each.statements[-1].turn for each in settled])
        turns = np.maximum.reduceat(answer_turns[pairs.answer] * (pairs.speaks & pairs.close), starts)
        bags = []
        unplaced = np.setdiff1d(np.flatnonzero((codes == YES).any(axis=1)), pairs.answer[holding])
        for at in unplaced.tolist():
            bag = np.unique(np.concatenate([np.arange(*reach) for reach in pairs.reach[at]]))
            for column in np.flatnonzero(codes[at] == YES).tolist():
                if len(bag) == 1:
                    labels[windows == bag[0], column] = YES
                elif len(bag):
                    bags.append((int(answer_turns[at]), column, first_row + bag))
        asked = np.logical_or.reduceat(pairs.same & holding, starts)  # if only to be called unsure
        kept = (labels != UNKNOWN).any(axis=1) | asked
        unasked = (labels == UNKNOWN) & ~may_hold
        return WindowLabels(first_row + windows[kept], labels[kept], unasked[kept], turns[kept], bags)

    def _codes(self, verdicts: Verdicts) -> Labels:
        """Answers that say the same share one mapping, so each mapping is turned into an array once."""
        if id(verdicts) not in self._coded:
            codes = np.full(len(self._columns), UNKNOWN, np.int8)
            for class_id, verdict in verdicts.items():
                if class_id in self._columns:
                    codes[self._columns[class_id]] = _CODES[verdict]
            self._coded[id(verdicts)] = verdicts, codes  # holding the mapping keeps its id from being reused
        return self._coded[id(verdicts)][1]

    def _nothing(self) -> WindowLabels:
        labels = np.empty((0, len(self._columns)), np.int8)
        return WindowLabels(no_rows(), labels, labels == UNKNOWN, no_rows(), [])


def evidence_digest(evidence: Evidence) -> str:
    """The same for the same evidence, in any process."""
    digest = hashlib.sha256(repr([(column, len(rows)) for column, rows in evidence.bags]).encode())
    arrays = [evidence.rows, evidence.labels, evidence.outside_vectors, evidence.outside_labels]
    arrays.append(evidence.unasked)
    for array in [*arrays, *(rows for _, rows in evidence.bags)]:
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class _Pairs(NamedTuple):
    """Each window with each part of an answer that overlaps it, in order of window."""

    window: Rows  # counted from the recording's first
    answer: Rows
    share_of_window: Seconds
    share_of_answer: Seconds
    same: Flags  # the part is exactly this window
    speaks: Flags  # the part is not exactly some other window
    close: Flags  # the part is not a long stretch
    reach: list[list[tuple[int, int]]]  # for each answer, the range of windows that each part touches


def _pair_up(
    settled: Sequence[SettledAnswer], starts_s: Seconds, ends_s: Seconds, stride: int, first_row: int
) -> _Pairs:
    answer = np.repeat(np.arange(len(settled)), [len(each.parts) for each in settled])
    start_s, end_s = np.array([part for each in settled for part in each.parts]).T
    first = np.searchsorted(ends_s, start_s + _TOUCH_S, side="right")
    stop = np.maximum(first, np.searchsorted(starts_s, end_s - _TOUCH_S))
    close = stop - first <= _LONG_WINDOWS

    wanted = _expand(first[close], stop[close])[1]
    if not close.all():
        wanted = np.append(wanted, np.arange(-first_row % stride, len(starts_s), stride))
    wanted = np.unique(wanted)
    part, position = _expand(np.searchsorted(wanted, first), np.searchsorted(wanted, stop))
    order = np.argsort(position, kind="stable")
    part, window = part[order], wanted[position[order]]

    shared_s = np.minimum(end_s[part], ends_s[window]) - np.maximum(start_s[part], starts_s[window])
    misfit_s = np.maximum(abs(start_s[part] - starts_s[window]), abs(end_s[part] - ends_s[window]))
    same = misfit_s < _SAME_TIME_S
    is_a_window = np.bincount(part[same], minlength=len(answer)) > 0
    reach: list[list[tuple[int, int]]] = [[] for _ in settled]
    for at, low, high in zip(answer.tolist(), first.tolist(), stop.tolist(), strict=True):
        reach[at].append((low, high))
    return _Pairs(
        window=window,
        answer=answer[part],
        share_of_window=shared_s / (ends_s[window] - starts_s[window]),
        share_of_answer=shared_s / np.bincount(answer, end_s - start_s)[answer[part]],
        same=same,
        speaks=same | ~is_a_window[part],
        close=close[part] | same,
        reach=reach,
    )


def _expand(first: Rows, stop: Rows) -> tuple[Rows, Rows]:
    """Every number in these ranges, after the index of the range that it is from."""
    lengths = stop - first
    source = np.repeat(np.arange(len(first)), lengths)
    return source, first[source] + np.arange(len(source)) - (np.cumsum(lengths) - lengths)[source]


def _sampling_stride(pool: StoredPool, account: Account) -> int:
    """A power of two, so that it seldom changes as answers are added."""
    hop_s = pool.settings.windowing.hop_s
    windows = sum(each.answered_s for each in account.recordings.values()) / hop_s if hop_s else 0
    return 1 << int(windows // _MAX_SAMPLED_ROWS).bit_length()
