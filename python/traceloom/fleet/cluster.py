"""The work as Dask's tasks. Dask places them, and runs those of a lost worker again."""

import collections
import contextlib
import logging
import tempfile
import warnings
from typing import Any, Callable, Dict, Iterator, List, Optional, Sequence

import dask.config
from distributed import Client, KilledWorker, LocalCluster, as_completed

from . import work
from .job import Counts, FleetError, Job, Outcome, Recording, Result

# A task costs Dask a few milliseconds, which is as much as a short recording takes to decode.
LARGEST_BATCH = 32
LEAST_BATCHES_A_THREAD = 16
FAN_IN = 8

ANY_LOOPBACK_PORT = "127.0.0.1:0"

# Dask has glibc give memory back at once, and each recording would then fault it in again.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": 64 << 20, "MALLOC_MMAP_THRESHOLD_": 16 << 20}


def _start_cluster(stack: contextlib.ExitStack, workers: Optional[int]) -> Any:
    key = "distributed.nanny.pre-spawn-environ"
    stack.enter_context(dask.config.set({key: {**dask.config.get(key), **KEEP_FREED_MEMORY}}))
    # Each process serves HTTP whether or not it has a dashboard, by default on all interfaces.
    return stack.enter_context(LocalCluster(
        n_workers=workers, threads_per_worker=1, memory_limit=0, host="127.0.0.1",
        dashboard_address=ANY_LOOPBACK_PORT, worker_dashboard_address=ANY_LOOPBACK_PORT,
        scheduler_kwargs={"dashboard": False}, silence_logs=logging.CRITICAL,
        local_directory=stack.enter_context(tempfile.TemporaryDirectory())))


@contextlib.contextmanager
def connect(scheduler: Optional[str], workers: Optional[int]) -> Iterator[Any]:
    with contextlib.ExitStack() as stack:
        cluster = scheduler or _start_cluster(stack, workers)
        try:
            client = Client(cluster, set_as_default=False)
        except (OSError, ValueError) as error:
            raise FleetError(f"{scheduler}: {error}") from None
        stack.enter_context(client)
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Large object|Sending large graph")
        yield client


class _Sum:
    """Merges counts as a tree, whose shape depends on the order in which they arrive.

    They pass through the client. If workers kept them, the loss of one would mean decoding again
    all that it had summed.
    """

    def __init__(self, client: Any, report: Callable[[Outcome], None]) -> None:
        self.client = client
        self.report = report
        self.pending = as_completed(loop=client.loop)
        self.batches: Dict[Any, Sequence[Recording]] = {}
        self.merges: Dict[Any, Any] = {}
        self.levels: Dict[int, List[Counts]] = collections.defaultdict(list)
        self.unmerged: List[Counts] = []

    def _add(self, counts: Counts, level: int) -> None:
        self.levels[level].append(counts)
        if len(self.levels[level]) == FAN_IN:
            parts = self.levels.pop(level)
            future = self.client.submit(work.merge, parts, pure=False, priority=1)
            self.merges[future] = level + 1, parts
            self.pending.add(future)

    def _take_merge(self, future: Any) -> None:
        level, parts = self.merges.pop(future)
        try:
            self._add(future.result(), level)
        except KilledWorker:
            self.unmerged += parts

    def _take_batch(self, result: Result) -> None:
        for outcome in result.outcomes:
            self.report(outcome)
        if result.counts:
            self._add(result.counts, 0)

    def decode(self, job: Job, batches: Sequence[Sequence[Recording]]) -> List[Recording]:
        """Returns the recordings of the batches that Dask gave up, since their workers died."""
        self.batches = dict(zip(self.client.map(work.decode, batches, job=job, pure=False),
                                batches))
        self.pending.update(self.batches)
        given_up: List[Recording] = []
        for future in self.pending:
            if future in self.merges:
                self._take_merge(future)
                continue
            batch = self.batches.pop(future)
            try:
                self._take_batch(future.result())
            except KilledWorker:
                given_up += batch
        return given_up

    def total(self) -> Optional[Counts]:
        parts = [*self.unmerged, *(part for level in self.levels.values() for part in level)]
        return work.merge(parts) if parts else None


def add_up(client: Any, job: Job, recordings: Sequence[Recording],
           report: Callable[[Outcome], None]) -> Optional[Counts]:
    """Returns the counts of all the recordings that are sound, and reports on each once."""
    threads = max(sum(client.nthreads().values()), 1)
    size = max(min(len(recordings) // (threads * LEAST_BATCHES_A_THREAD), LARGEST_BATCH), 1)
    batches = [recordings[start:start + size] for start in range(0, len(recordings), size)]
    tree = _Sum(client, report)
    # Dask blames every task that a dead worker held, so each suspect gets the cluster to itself.
    for suspect in tree.decode(job, batches):
        if tree.decode(job, [[suspect]]):
            report(Outcome(suspect.name, "each worker that tried to decode it died"))
    return tree.total()
