"""The settings of a simulation."""

from dataclasses import dataclass
from numbers import Integral

from earmark.errors import UsageError

MOST_REPEATS = 1000


@dataclass(frozen=True, kw_only=True)
class Plan:
    methods: tuple[str, ...]
    budget: int  # labels, the starting ones included
    n_folds: int | None = None  # None takes the data's own folds, or makes five
    test_folds: tuple[str, ...] | None = None  # None holds out each in turn
    repeats: int = 1
    start: int | tuple[int, ...] = 0  # examples of each class, or their rows
    error_rate: float = 0.0
    at: tuple[int, ...] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.methods or len(set(self.methods)) < len(self.methods):
            raise UsageError("Name at least one method, and each only once.")
        _check("The budget", self.budget, 1)
        _check("The number of repeats", self.repeats, 1, MOST_REPEATS)
        _check("The seed", self.seed, 0, 2**32)
        if self.n_folds is not None:
            _check("The number of folds", self.n_folds, 2)
        if not isinstance(self.start, tuple):
            _check("The number of starting examples", self.start, 0)
        for labels in self.at or ():
            _check("A number of labels to score at", labels, 1, self.budget)
        if not 0 <= self.error_rate <= 1:
            raise UsageError(f"The error rate is a share from 0 to 1, such as 0.1, not {self.error_rate}.")

    def checkpoints(self, started_with: int) -> list[int]:
        """The numbers of labels at which to score: by default, at most twenty round ones."""
        if started_with > min(self.at or [self.budget]):
            raise UsageError(
                f"The starting set has {started_with} labels, and they count, so nothing can be scored at "
                f"{min(self.at or [self.budget])}. Raise that number, or start with fewer."
            )
        if self.at:
            return sorted({*map(int, self.at), int(self.budget)})
        steps = (unit * 10**power for power in range(20) for unit in (1, 2, 5))
        step = next(step for step in steps if self.budget <= 20 * step)
        points = {started_with, *range(0, self.budget, step), int(self.budget)}
        return sorted(labels for labels in points if labels >= max(started_with, 1))


def _check(name: str, value: object, low: int, high: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < low or (high is not None and int(value) > high):
        limits = f"{low} up" if high is None else f"{low} to {high:,}"
        raise UsageError(f"{name} must be a whole number from {limits}, not {value!r}.")
