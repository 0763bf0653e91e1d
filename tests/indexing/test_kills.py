from benchmarks import kills


def test_kills_lose_nothing_that_was_acknowledged(tmp_path):
    tally = kills.run(4, tmp_path, files=24)  # raises at any loss
    assert sum(tally[job] for job in kills.JOBS) == 4
