"""The clips to answer next, and a second look at the answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from earmark.errors import EarmarkError
from earmark.project.answers import agreement
from earmark.project.api.base import ProjectBase
from earmark.project.core import media
from earmark.project.core.clip import Clip, Stretch
from earmark.project.labelling import guesses, progress, review
from earmark.project.labelling.holds import Holds
from earmark.project.labelling.map import SoundMap
from earmark.project.labelling.selections import ClipList, ClipLists
from earmark.project.labelling.suggestions import Suggestions
from earmark.project.results import status

_MAX_DOUBTED = 50


class LabellingMethods(ProjectBase):
    def next_clip(self, focus: str | None = None, *, person: str = "") -> Clip:
        """The clip that would teach most, about the class `focus` if one is given."""
        for clip in self.next_clips(1, focus, person=person, keep=[]):
            return clip
        raise EarmarkError(f"{self.folder} has no unanswered window. Index more recordings.")

    def next_clips(
        self,
        n: int,
        focus: str | None = None,
        *,
        person: str = "",
        keep: Sequence[Clip] | None = None,
        holder: str | None = None,
    ) -> list[Clip]:
        """Up to `n` clips that nobody holds, now held for `person`, who lets go of all but `keep`.

        Where people may share a name, give each a `holder` of their own to hold the clips by.
        """
        return self._queue.next_clips(n, focus, person, keep, person if holder is None else holder)

    def hold(self, find: Callable[[], Iterable[Clip]], holder: str, n: int) -> list[Clip]:
        """The first `n` clips from `find` that nobody else holds, which become all that `holder` holds."""
        return self._queue.hold(find, holder, n)

    def take_back(self, key: str, *, person: str = "", holder: str | None = None) -> None:
        """Withdraw the answer with this `key`. A `holder` gets its clip back before anybody else can."""
        answer = self.store.answers.with_key(key)
        if answer is None:
            return
        if holder is not None:
            self.holds.take([Stretch.of(answer.recording_id, answer.start_s, answer.end_s)], holder)
        self.store.answers.withdraw(answer.id, person=person)

    @property
    def holds(self) -> Holds:
        """Who has which clips in hand."""
        return self._queue.holds

    def warm_up(self) -> None:
        """Do now the work that the first clip would wait for."""
        if self._workspace.class_names and len(self.pool):
            self._queue.classifier()

    def answers(self, *, label: str | None = None, person: str | None = None) -> list[review.GivenAnswer]:
        """The answers that have not been withdrawn or corrected, oldest first; with `label`, its yeses."""
        return review.answers(self._workspace, self._log.read(), label=label, person=person).answers[::-1]

    def review(
        self,
        *,
        label: str | None = None,
        person: str | None = None,
        doubted_first: bool = False,
        before: int | None = None,
        limit: int | None = None,
    ) -> review.AnswerPage:
        """A page of the answers that still count: the newest first, or first those in doubt.

        For the next page, pass this one's `before`.
        """
        return review.answers(
            self._workspace,
            self._log.read(),
            label=label,
            person=person,
            doubted=self._queue.doubted(_MAX_DOUBTED) if doubted_first else None,
            replaced_too=False,
            before=before,
            limit=limit,
        )

    def confirmed_examples(self, label: str, n: int = 6) -> list[Clip]:
        """Up to `n` clips that a person has said hold this class, to compare others with."""
        return review.confirmed_examples(self._workspace, self._log.read(), label, n)

    def has_example(self, label: str) -> bool:
        """Whether the model has been taught a yes for this class."""
        return self._workspace.sound_class(label).id in self._log.read().teaching.present

    def guess(self, clip: Clip) -> list[tuple[str, float]]:
        """Each class with the model's probability that the clip holds it, the likeliest first."""
        return guesses.about(self._workspace, self._queue.classifier(), clip)

    def likely_classes(self, clip: Clip, n: int) -> list[str]:
        """The `n` likeliest of the classes that have an example, in an order that hides the guess."""
        account = self._log.read()
        taught = [name for class_id, name in account.classes if class_id in account.teaching.present]
        if len(taught) <= n:
            return taught
        likeliest = [name for name, _ in self.guess(clip) if name in taught][:n]
        return [name for name in taught if name in likeliest]

    def expects_mostly(self, clips: Sequence[Clip], label: str) -> bool:
        """Whether the model finds the class in more than half of these clips."""
        if not clips or not self.has_example(label):
            return False
        return guesses.mostly(self._workspace, self._queue.classifier(), clips, label)

    def unanswered(self, clips: Iterable[Clip], label: str) -> Iterator[Clip]:
        """Those that nobody has skipped, or answered for this class."""
        return guesses.unanswered(self._log.read(), clips, self._workspace.sound_class(label).id)

    def left_in(self, clip_list: ClipList, label: str) -> list[Stretch]:
        """The stretches of a list that have no answer of their own for this class."""
        return clip_list.unanswered(self._log.read(), self._workspace.sound_class(label).id)

    def unasked_classes(self, clip: Clip) -> list[str]:
        """The classes for which this very clip has no answer."""
        account = self._log.read()
        answered = account.recording(clip.recording.id).by_stretch.get(clip.stretch, {})
        return [name for class_id, name in account.classes if class_id not in answered]

    def likeliest(self, label: str) -> Iterator[Clip]:
        """The unanswered windows that score highest for a class, from a scan of the whole pool."""
        if not len(self.pool):
            return iter(())
        return self.unanswered(guesses.likeliest(self._workspace, self._queue.classifier(), label), label)

    def lanes(self, recording_id: int, *, parts: int) -> list[guesses.Lane]:
        """A recording's events, and its scores in so many `parts`, for each class: the most active first."""
        if not self._log.read().teaching.present or not self.pool.rows_of(recording_id):
            return []
        return guesses.lanes(self._workspace, self.snapshot(), recording_id, parts=parts)

    def class_counts(self) -> list[status.ClassCount]:
        """For each class, how many answered clips hold it and how many do not."""
        return status.class_counts(self._log.read())

    def agreement(self) -> list[agreement.Agreement]:
        """For each class, how well people agree about the clips that two of them answered."""
        return agreement.agreement(self._log.read())

    def people(self) -> dict[str, int]:
        """How many answers each person has given, the busiest first."""
        return progress.people(self._log.read())

    def settling(self) -> list[progress.Step]:
        """How much the model's detections changed with each further step of answers."""
        return self._settling.steps(self.pool.frozen(), self._log.read())

    def advice(self, steps: list[progress.Step] | None = None) -> progress.NextStep | None:
        """What to do next. Without the `steps` of `settling`, None where the counts alone cannot say."""
        if steps is None:
            return progress.first_step(self.class_counts(), len(self.pool))
        return progress.next_step(self.class_counts(), steps, len(self.pool))

    def size(self, *, indexing: bool = False) -> progress.Size:
        """The project's totals, quickly enough to be asked for with each answer."""
        return self._size_counter.count(indexing=indexing)

    def sound(self, clip: Clip, *, speed: float = 1.0, rate_hz: int = media.PLAYBACK_HZ) -> bytes:
        """A clip as a WAV file at an even loudness."""
        return media.sound(self._workspace, clip, speed=speed, rate_hz=rate_hz)

    def spectrogram(
        self,
        clip: Clip,
        *,
        rows: int = 256,
        columns: int = 900,
        low_hz: float = 0.0,
        high_hz: float | None = None,
    ) -> media.Spectrogram:
        """A clip's levels above its own background, between two frequencies."""
        return media.spectrogram(
            self._workspace, clip, rows=rows, columns=columns, low_hz=low_hz, high_hz=high_hz
        )

    @cached_property
    def suggestions(self) -> Suggestions:
        """Other models' detections, which wait for a person to check them."""
        return Suggestions(self._workspace, self._log)

    @cached_property
    def clip_lists(self) -> ClipLists:
        """Lists of clips to be answered together, such as a region of the map."""
        return ClipLists(self._workspace.cache / "selections")

    @cached_property
    def sound_map(self) -> SoundMap:
        """The map on which windows that sound alike lie together. Close it after use."""
        return SoundMap(self._workspace, self._log, self._queue)

    @cached_property
    def _settling(self) -> progress.Settling:
        return progress.Settling(self._trainer)

    @cached_property
    def _size_counter(self) -> progress.SizeCounter:
        return progress.SizeCounter(self._workspace)
