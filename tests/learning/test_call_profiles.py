import numpy as np
import pytest

from earmark.learning.edges.foreground import Foreground
from earmark.learning.edges.teaching import EdgeExample, learn_profile


def window(rng, every):
    """Noise, and a sound 20 dB above it in some bands: for a tenth of a second in `every` tenths."""
    power = rng.gamma(4, 0.25, (500, 64)).astype(np.float32)
    frames = np.arange(500)
    power[(frames >= 200) & (frames // 10 % every == 0), 40:46] *= 100
    return Foreground.of(power, np.full(64, 4), 0, 250, 450)


@pytest.mark.parametrize(("every", "steady"), [(5, False), (1, True)])
def test_a_call_repeated_for_long_is_not_steady_though_the_noes_sound_like_it(every, steady):
    rng = np.random.default_rng(0)
    examples = [EdgeExample(window(rng, every), in_long_run=True) for _ in range(8)]
    assert learn_profile(examples, [window(rng, every) for _ in range(8)]).steady == steady
