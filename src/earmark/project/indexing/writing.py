"""Put each recording's pieces into the store, so that a long one can be used before all of it is in."""

from collections import deque

from earmark.audio import AudioError
from earmark.project.indexing.measured import Measured, with_faults
from earmark.project.indexing.pipeline import Piece
from earmark.store import Recording, Store, VectorWriter


class PieceWriter:
    """`expect` each recording, and `write` its pieces when they come, in the same order."""

    def __init__(self, store: Store, writer: VectorWriter) -> None:
        self.has_news = False  # whether a commit would add to the pool
        self._store, self._writer = store, writer
        self._expected: deque[Recording] = deque()
        self._parts: list[Measured] = []

    def expect(self, recording: Recording) -> int:
        """Give the first window to embed: 0, unless the rows of an earlier, stopped run can be continued."""
        is_next = not self._expected
        self._expected.append(recording)
        if is_next and recording.first_row is not None and self._writer.resume(recording):
            checksums = self._store.vectors.audio_checksums(recording.id) or b""
            self._parts = [Measured(recording.fault_spans(), checksums, recording.indexed_s or 0)]
            return recording.windows
        return 0

    def write(self, piece: Piece) -> Recording:
        """Add a piece, or drop its recording's rows if it is an error. Gives its recording."""
        recording = self._expected.popleft() if piece.is_last else self._expected[0]
        if isinstance(piece.vectors, AudioError):
            self._writer.abandon()
        else:
            self._writer.append(piece.vectors)
            self._parts.append(piece.measured)
            self.has_news = True
            if piece.is_last:
                whole = Measured.joined(self._parts)
                finished = with_faults(recording, whole.spans)._replace(indexed_s=None)
                self._writer.finish(finished, audio_checksums=whole.checksums)
        if piece.is_last:
            self._parts = []
        return recording

    def commit(self) -> None:
        """Make all that has been written count, including the first part of a recording."""
        if self._parts:
            so_far = Measured.joined(self._parts)
            self._parts = [so_far]
            begun = with_faults(self._expected[0], so_far.spans)._replace(indexed_s=so_far.end_s)
            self._writer.keep_so_far(begun, so_far.checksums)
        self._writer.commit()
        self.has_news = False
