"""The pool of workers, apart from what they mark."""

import os
from functools import partial

from labutils.grading.execution.workers import Workers


class EndsItsReader:
    def __reduce__(self):
        return os._exit, (1,)


def test_a_worker_that_dies_as_it_starts_is_a_failure_and_not_a_wait():
    more_than_a_pipe_holds = bytes(2**20)
    workers = Workers(partial(print, EndsItsReader(), more_than_a_pipe_holds), 1)
    ((_, outcome),) = workers.mark([None])
    workers.close()
    assert isinstance(outcome, Exception)
