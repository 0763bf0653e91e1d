"""Choose the band that a project's recordings are matched to, and say what is lost above it."""

from earmark.audio import AudioInfo, Band
from earmark.project.core.band import project_band, widest_hz
from earmark.project.core.workspace import Workspace

_ULTRASONIC_HZ = 96_000  # nobody records faster than this for what people can hear
_SETTLED = "band_settled"


class BandWidened(Exception):
    """The vectors so far have been dropped, since they were made for a narrower band."""


class BandKeeper:
    """The band is that of the highest sample rate, so that no sound is lost.

    It widens by itself only while that costs nobody's work: in a project's first run, or before any answer.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.band = project_band(workspace)
        self._workspace, self._store = workspace, workspace.store
        self._windowing, self._top_hz = workspace.windowing, workspace.embedder.top_hz
        self._cut_hz = self._ultrasonic_hz = 0.0
        is_first_run = self.band is None or self._store.state.get(_SETTLED) is False
        is_within_reach = all(root.exists() for root in self._store.recordings.roots)
        self._may_widen = is_first_run or (is_within_reach and not self._store.answers.count())
        self._was_embedded_again = False
        with self._store.transaction():
            self._store.state.set("band_hz", self.band and self.band.taught_hz)
            self._store.state.set(_SETTLED, not is_first_run)

    def admit(self, info: AudioInfo) -> Band:
        """The band to embed a recording with. Raises `BandWidened` if the run has to begin again."""
        heard_rate_hz = info.rate_hz * self._windowing.for_file(info.expansion).speed
        if heard_rate_hz > _ULTRASONIC_HZ:
            self._ultrasonic_hz = max(self._ultrasonic_hz, info.rate_hz)
        if self.band is None:
            self.band = Band(heard_rate_hz / 2, self._top_hz)
            self._store.state.set("band_hz", self.band.taught_hz)
        elif heard_rate_hz / 2 > self.band.taught_hz and not self.band.suits(heard_rate_hz):
            if self._may_widen:
                self._was_embedded_again = bool(self._store.state.get(_SETTLED))
                self._start_again(heard_rate_hz / 2)
                raise BandWidened
            self._cut_hz = max(self._cut_hz, min(heard_rate_hz / 2, self._top_hz))
        return self.band

    def match_rates(self) -> None:
        """If the recordings' rates differ, drop the vectors so that all are made for the widest band."""
        self._may_widen = True
        windowing, band = self._windowing, self.band
        heard_rates_hz = (
            rate_hz * windowing.for_file(expansion).speed
            for rate_hz, expansion in self._store.recordings.rates()
        )
        if band and not all(map(band.suits, heard_rates_hz)):
            self._start_again(widest_hz(self._workspace))

    def settle(self) -> None:
        """Note that a run has seen every file."""
        self._store.state.set(_SETTLED, self.band is not None)

    def warnings(self) -> list[str]:
        """What the user should know of the sample rates that this run met."""
        speed, warnings = self._windowing.speed, []
        if self._was_embedded_again:
            warnings.append(
                "The new recordings have a higher sample rate, so the others were embedded again to match."
            )
        if self.band and self._cut_hz:
            warnings.append(
                f"The project was taught on sound up to {self.band.taught_hz / speed / 1000:.3g} kHz, so "
                "what the new recordings hold above that is filtered out. To hear it too, run "
                "`earmark index --match-rates`, which embeds everything again and keeps every answer."
            )
        if rate_hz := self._ultrasonic_hz:
            warnings.append(
                f"Some recordings reach {rate_hz / 2000:g} kHz, but the embedder is deaf above "
                f"{self._top_hz / speed / 1000:.3g} kHz. For bats and other ultrasound, use --speed "
                f"{2 * self._top_hz / rate_hz:.1g}, which slows the sound into its range; times stay real."
            )
        return warnings

    def _start_again(self, band_hz: float) -> None:
        self.band = Band(band_hz, self._top_hz)
        with self._store.transaction():
            self._store.vectors.forget()
            self._store.state.set("band_hz", band_hz)
            if self._store.state.get(_SETTLED):
                self._store.state.count("rematches")
