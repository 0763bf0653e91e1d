import pytest

from benchmarks.fuzzing.tables import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_the_fuzzer_starts_from_files_that_are_read(name, tmp_path):
    """Damage to a file that is refused anyway would test nothing, and `parse` raises for one."""
    samples = list(TARGETS[name].samples(tmp_path))
    assert samples
    for sample in samples:
        TARGETS[name].parse(sample)
