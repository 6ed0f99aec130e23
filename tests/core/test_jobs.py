"""Both runners pass the same tests."""

import contextlib

import pytest

from glowtown.core.jobs import SlicedRunner, ThreadPool


def count_to(limit, log):
    for number in range(limit):
        log.append(number)
        yield number / limit
    return 100 // limit


@pytest.mark.parametrize("kind", [ThreadPool, SlicedRunner])
def test_a_job_gives_its_result_or_its_error(kind):
    with contextlib.closing(kind()) as runner:
        failing, fine = runner.submit(count_to(0, [])), runner.submit(count_to(4, []))
        assert fine.result() == fine.result() == 25
        with pytest.raises(ZeroDivisionError):
            failing.result()
        assert fine.done() and failing.done()


def test_with_no_time_to_spare_jobs_still_advance_one_slice_at_a_time_in_order():
    runner, log = SlicedRunner(), []
    first, second = runner.submit(count_to(2, log)), runner.submit(count_to(3, log))
    for _ in range(4):
        runner.advance(0)
    assert (log, first.done(), second.done()) == ([0, 1, 0], True, False)
