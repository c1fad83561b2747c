"""Running the library's calls.

Python acts on Ctrl-C only between its own instructions, so each call runs on a thread of its own
while the caller waits. A job also has a handle to itself, and another is opened if none is idle. So
readings may overlap or run side by side, and a handle is never closed while it is in use.
"""

import atexit
import queue
import threading
import time
import weakref
from typing import Any, Callable, Generator, Generic, List, Optional, Set, Tuple, TypeVar

from ._handle import Handle, Request
from .errors import Error

T = TypeVar("T")
R = TypeVar("R")
Emit = Callable[[T], None]

CLOSED = "the capture is closed"

# A signal that another thread takes does not end a wait.
WAIT_SECONDS = 0.05
EXIT_SECONDS = 1.0


class Job(Generic[T, R]):
    """Work that may emit items on its way to a result. It stays one item ahead of the caller."""

    def __init__(self, pool: "Pool", work: Callable[[Handle, Emit[T]], R]) -> None:
        self.thread = threading.Thread(target=self._run, name="traceloom", daemon=True)
        self._pool = pool
        self._work = work
        self._handle: Optional[Handle] = None
        self._is_stopped = False
        self._reason: BaseException = ValueError(CLOSED)
        self._messages: "queue.SimpleQueue[Tuple[str, Any]]" = queue.SimpleQueue()
        self._taken: "queue.SimpleQueue[None]" = queue.SimpleQueue()

    def stop(self, reason: Optional[BaseException] = None) -> None:
        """A caller that still waits gets the reason."""
        with self._pool.lock:
            self._reason = reason or self._reason
            self._is_stopped = True
            if self._handle:
                self._handle.interrupt()
        self._taken.put(None)

    def _emit(self, item: T) -> None:
        if not self._is_stopped:
            self._messages.put(("item", item))
            self._taken.get()

    def _use_handle(self) -> R:
        idle = self._pool.take_idle()
        handle = idle or Handle(self._pool.request)
        is_ready = bool(idle)
        try:
            with self._pool.lock:
                self._handle = handle
                if self._is_stopped:
                    raise ValueError(CLOSED)
            if not is_ready:
                handle.find_window(self._pool.request)
                is_ready = True
            return self._work(handle, self._emit)
        finally:
            with self._pool.lock:
                self._handle = None
                is_kept = is_ready and not handle.is_interrupted and self._pool.keep(handle)
            if not is_kept:
                handle.close()

    def _run(self) -> None:
        try:
            self._messages.put(("result", self._use_handle()))
        except Error as error:
            # The frames on this thread would only bury the library's message.
            self._messages.put(("error", error.with_traceback(None)))
        except BaseException as error:
            self._messages.put(("error", error))

    def _next_message(self) -> Tuple[str, Any]:
        while not self._is_stopped:
            try:
                message = self._messages.get(timeout=WAIT_SECONDS)
            except queue.Empty:
                continue
            if not self._is_stopped:
                return message
        raise self._reason

    def items(self) -> Generator[T, None, R]:
        """Starts the work. Whatever ends the generator early, such as Ctrl-C, stops it."""
        try:
            self._pool.admit(self)
            while True:
                kind, content = self._next_message()
                if kind == "error":
                    raise content
                if kind == "result":
                    result: R = content
                    return result
                self._taken.put(None)
                yield content
        finally:
            self.stop()


_jobs: "weakref.WeakSet[Job[Any, Any]]" = weakref.WeakSet()


class Pool:
    """The handles of one Capture, and the jobs that use them."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.is_closed = False
        # The garbage collector may end a generator, and so stop its job, at any point.
        self.lock = threading.RLock()
        self._idle: List[Handle] = []
        self._jobs: "weakref.WeakSet[Job[Any, Any]]" = weakref.WeakSet()

    def check_open(self) -> None:
        if self.is_closed:
            raise ValueError(CLOSED)

    def admit(self, job: Job[Any, Any]) -> None:
        with self.lock:
            self.check_open()
            self._jobs.add(job)
        _jobs.add(job)
        job.thread.start()

    def take_idle(self) -> Optional[Handle]:
        with self.lock:
            return self._idle.pop() if self._idle else None

    def keep(self, handle: Handle) -> bool:
        with self.lock:
            if not self.is_closed:
                self._idle.append(handle)
            return not self.is_closed

    def close(self) -> None:
        with self.lock:
            self.is_closed = True
            for job in list(self._jobs):
                job.stop()
            while self._idle:
                self._idle.pop().close()


@atexit.register
def _stop_all() -> None:
    """The library's threads must not call back into an interpreter that is being taken apart."""
    running: Set[Job[Any, Any]] = {job for job in _jobs if job.thread.is_alive()}
    for job in running:
        job.stop(SystemExit())  # This ends a waiting thread quietly.
    deadline = time.monotonic() + EXIT_SECONDS
    for job in running:
        job.thread.join(max(deadline - time.monotonic(), 0))
