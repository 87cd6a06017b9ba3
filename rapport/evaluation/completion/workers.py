"""Spreads tasks over local processes or a Ray cluster. A crash or a dead worker costs one task."""

import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout
from typing import Any, NamedTuple

from rapport.errors import RapportError
from rapport.evaluation.completion.tasks import Task

Result = dict[str, Any]


class Job(NamedTuple):
    task: Task
    condition: str  # `full`, or what is ablated
    agent: str
    settings: dict[str, Any]


def _attempt(job: Job) -> Result:
    import torch

    from rapport.evaluation.completion.trial import play

    torch.set_num_threads(1)  # sums come out the same, however many cores the worker has
    try:
        with redirect_stdout(sys.stderr):
            return play(job.task, job.agent, job.settings)
    except (Exception, SystemExit) as error:  # an outside agent may raise anything
        return _failure("".join(traceback.format_exception(error, limit=-3)))


def _failure(error: str) -> Result:
    return {"completed": False, "unmet": [], "questions": 0, "transcript": [], "path": [], "error": error}


def locally(jobs: Sequence[Job], workers: int) -> Iterator[tuple[Job, Result]]:
    """Each worker is a pool of its own, as one death breaks a whole pool."""

    def new_pool() -> ProcessPoolExecutor:
        ignoring_ctrl_c = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), **ignoring_ctrl_c)  # type: ignore[call-overload]

    others, waiting = multiprocessing.active_children(), list(reversed(jobs))
    idle = [new_pool() for _ in range(min(workers, len(jobs)))]
    busy: dict[Future[Result], tuple[Job, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                job, pool = waiting.pop(), idle.pop()
                busy[pool.submit(_attempt, job)] = job, pool
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                job, pool = busy.pop(future)
                died = isinstance(future.exception(), BrokenProcessPool)
                idle.append(new_pool() if died else pool)
                yield job, _failure("The worker died.") if died else future.result()
    finally:
        for child in set(multiprocessing.active_children()) - set(others):
            child.terminate()


def on_ray(jobs: Sequence[Job], address: str) -> Iterator[tuple[Job, Result]]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError as error:
        raise RapportError("--ray needs an extra: pip install 'rapport-hri[ray]'.") from error
    try:
        ray.init(address, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise RapportError(f"--ray {address}: {error}") from error
    try:
        remote = ray.remote(num_cpus=1, max_retries=0)(_attempt)
        pending = {remote.remote(job): job for job in jobs}
        while pending:
            for reference in ray.wait(list(pending))[0]:
                try:
                    result = ray.get(reference)
                except ray.exceptions.RayError as error:
                    result = _failure(f"The worker died: {error}")
                yield pending.pop(reference), result
    finally:
        ray.shutdown()
