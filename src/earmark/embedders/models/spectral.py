"""`spectral`: statistics of the spectrogram, with no weights."""

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.front_end import LogMel, hann, htk_filters
from earmark.embedders.graph import Tensor

BANDS = 96
FRONT_END = LogMel(32_000, hann(960), 320, htk_filters(BANDS, 30, 16_000, 32_000, fft=1024), offset=1e-6)


def build() -> Blueprint:
    return FRONT_END.feeding(_statistics, [BANDS] * 4)


def _statistics(log_mel: Tensor) -> Tensor:
    level = log_mel.mean(2, keep=True)
    swing, change = log_mel - level, log_mel.cut(2, 2) - log_mel.cut(2, 0, -2)
    shape = (level - level.mean(1, keep=True)).mean(2)
    return log_mel.graph.join([shape, swing.op("Abs").mean(2), swing.max(2), change.op("Abs").mean(2)])
