"""Make one channel of several, without letting a channel that is wired in reverse cancel the others."""

from collections.abc import Iterable, Iterator

import numpy as np

from earmark.audio.decoder import Samples

_STEP_S = 0.5  # each channel's polarity is judged anew this often, counting from the start of the file
_OPPOSED = -0.3  # the correlation below which a channel is taken to be reversed
_FEWEST_FRAMES = 256  # fewer can be opposed by chance
_FADE_S = 0.01  # from one polarity to the other, as a jump would be heard as a click


def frames_to_mix(start: int, stop: int, rate_hz: int) -> tuple[int, int]:
    """The frames that `averaged` needs in order to give these as it would from the whole file."""
    step = _step(rate_hz)
    return max(0, start // step - 1) * step, -(-stop // step) * step


def averaged(blocks: Iterable[Samples], rate_hz: int) -> Iterator[Samples]:
    """The mean of the channels, in which one that is opposed to those before it is turned over first.

    `blocks` are frames by channels, from the start of a file or from where `frames_to_mix` says.
    """
    signs: dict[int, int] = {}
    for block in _regrouped(blocks, _step(rate_hz)):
        channels = np.ascontiguousarray(block.T)
        total = channels[0].copy()
        for number, channel in enumerate(channels[1:]):
            sign = -1 if _are_opposed(total, channel) else 1
            if signs.get(number, sign) != sign:
                fade = min(len(channel), round(_FADE_S * rate_hz))
                total[:fade] += channel[:fade] * np.linspace(-2 * sign, 0, fade, dtype=np.float32)
            (np.add if sign > 0 else np.subtract)(total, channel, out=total)
            signs[number] = sign
        total /= len(channels)
        yield total


def _step(rate_hz: int) -> int:
    return max(_FEWEST_FRAMES, round(_STEP_S * rate_hz))


def _are_opposed(one: Samples, other: Samples) -> bool:
    if len(one) < _FEWEST_FRAMES:
        return False
    one, other = one - one.mean(), other - other.mean()
    covariance = float(one @ other)
    return covariance < 0 and covariance < _OPPOSED * (float(one @ one) * float(other @ other)) ** 0.5


def _regrouped(blocks: Iterable[Samples], frames: int) -> Iterator[Samples]:
    """The same frames in blocks of one length, but for the last."""
    held: list[Samples] = []
    missing = frames
    for block in blocks:
        while len(block) >= missing:
            yield np.concatenate([*held, block[:missing]]) if held else block[:missing]
            held, block, missing = [], block[missing:], frames
        if len(block):
            held.append(block)
            missing -= len(block)
    if held:
        yield np.concatenate(held)
