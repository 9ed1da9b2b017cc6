"""Where a campaign's missions run: local processes, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from config.errors import InputError
from robot_app.campaign.trial import Result, Trial, run_trial
from robot_app.session.cores import usable_cores

_CONNECT_S = 5


class Workers(NamedTuple):
    executor: Executor
    jobs: int
    scratch: Path | None  # None: each worker's own temporary folder

    def run(self, trials: Iterable[Trial]) -> Iterator[Result]:
        """Results as they come. Only `jobs` trials are out at once, which bounds the memory."""
        waiting = iter(trials)
        running: set[Future[Result]] = set()
        while True:
            for trial in islice(waiting, self.jobs - len(running)):
                running.add(self.executor.submit(run_trial, trial, self.scratch))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)


@contextmanager
def local_workers(jobs: int | None, scratch: Path) -> Iterator[Workers]:
    count = jobs or usable_cores()
    context = multiprocessing.get_context("spawn")
    listener, lifeline = context.Pipe(duplex=False)
    with ProcessPoolExecutor(count, context, _end_with_campaign, (listener,)) as executor:
        try:
            yield Workers(executor, count, scratch)
        except BaseException:
            lifeline.close()
            raise


def _end_with_campaign(listener: Connection) -> None:
    """The pipe closes when the campaign is interrupted or killed. A mission cut short must not count."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        listener.poll(None)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster_workers(address: str, jobs: int | None) -> Iterator[Workers]:
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: no Dask scheduler answers there: {error}") from None
    with client:
        threads = sum(client.nthreads().values())
        if not (jobs or threads):
            raise InputError(
                f"--scheduler {address}: it has no workers; if it starts them on demand, give --jobs"
            )
        yield Workers(client.get_executor(pure=False), jobs or threads, None)
