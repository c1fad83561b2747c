"""The C objects behind a Capture. A handle serves one thread at a time."""

import contextlib
import os
from dataclasses import dataclass
from typing import Any, Callable, Iterator, List, Optional, Sequence, Tuple

from ._inputs import Input
from ._library import c_string, ffi, lib, listed, sized, string
from ._options import Options
from .descriptions import Source, describe_source
from .errors import ArgumentError, EmptyError, LossWarning, TraceWarning, error_from, warning_from


@dataclass(frozen=True)
class Request:
    """All that it takes to open a handle."""

    inputs: Sequence[Tuple[Input, Options]]
    first_time: Optional[str]
    last_time: Optional[str]
    folder: str
    """The working folder at the time, which relative paths start from."""


@dataclass(frozen=True)
class State:
    """What the latest reading has found."""

    sources: Tuple[Source, ...]
    warnings: Tuple[TraceWarning, ...]

    @property
    def losses(self) -> List[LossWarning]:
        return [warning for warning in self.warnings if isinstance(warning, LossWarning)]


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function whose last parameter is a tl_error, and raises that if it fails."""
    error = ffi.new("tl_error *")
    result = function(*arguments, error)
    if result < 0 if isinstance(result, int) else not result:
        raise error_from(error)
    return result


def check(capture: Any, status: int) -> None:
    if status < 0:
        raise error_from(lib.tl_capture_error(capture))


class Notices:
    """Collects the warnings that come through callbacks, and that the captures do not keep."""

    def __init__(self) -> None:
        self.warnings: List[TraceWarning] = []
        self.has_server_failed = False

    def keep(self, user: Any, notice: Any) -> None:
        self.warnings.append(warning_from(notice))

    def take(self, user: Any, notice: Any) -> bool:
        """Returns whether a debuginfod server may be asked."""
        self.has_server_failed |= string(notice.code) == "debuginfod_failed"
        if string(notice.code) != "debuginfod_request":
            self.keep(user, notice)
        return not self.has_server_failed

    def hand_over(self) -> List[TraceWarning]:
        taken, self.warnings = self.warnings, []
        return taken


class Handle:
    def __init__(self, request: Request) -> None:
        self.names = [each.name for each, _ in request.inputs]
        self.captures: List[Any] = []
        self.is_interrupted = False
        self.notices = Notices()
        self._notify = ffi.callback("bool(void *, tl_warning *)", self.notices.take)
        self._kept: List[Any] = []
        self._window = ffi.NULL
        folder = request.folder if request.folder != working_folder() else ""
        try:
            for each, options in request.inputs:
                self.captures.append(self._open(each, options.under(folder), folder))
            self.array = ffi.new("tl_capture *[]", self.captures)
        except BaseException:
            self.close()
            raise

    def _open(self, given: Input, options: Options, folder: str) -> Any:
        struct = options.to_c(self._kept)
        struct.notify = self._notify
        if given.content is None:
            capture = call(lib.tl_capture_open, c_string(os.path.join(folder, given.name)), struct)
        else:
            content = ffi.from_buffer(given.content)
            self._kept.append(content)
            capture = call(lib.tl_capture_open_memory, c_string(given.name), content, len(content),
                           struct)
        return ffi.gc(capture, lib.tl_capture_close)

    def close(self) -> None:
        while self.captures:
            ffi.release(self.captures.pop())
        self._kept.clear()

    def interrupt(self) -> None:
        self.is_interrupted = True
        for capture in self.captures:
            lib.tl_capture_interrupt(capture)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """As call(), for a function that starts with the captures and their count."""
        return call(function, self.array, len(self.captures), *arguments)

    @contextlib.contextmanager
    def callback(self, signature: str, function: Callable[..., object]) -> Iterator[Any]:
        """An exception cannot pass through C, so it ends the reading and is raised afterwards."""
        raised: List[BaseException] = []

        def fail(kind: Any, error: BaseException, traceback: Any) -> None:
            raised.append(error)
            self.interrupt()

        try:
            yield ffi.callback(signature, function, onerror=fail)
        finally:
            if raised:
                raise raised[0]

    def parse_time(self, text: Optional[str]) -> Any:
        if text is None:
            return ffi.NULL
        moment = ffi.new("tl_time *")
        self.call(lib.tl_time_parse, c_string(text), moment)
        return moment

    def find_window(self, request: Request) -> None:
        """This may decode the captures, so it waits until the handle can be interrupted."""
        first, last = self.parse_time(request.first_time), self.parse_time(request.last_time)
        if first and last and (first.unit != last.unit or first.value > last.value):
            shown = " and ".join(string(lib.tl_time_format(each[0]).text) for each in (first, last))
            fault = "do not count the same thing" if first.unit != last.unit else "are not in order"
            raise ArgumentError(f"from_ and to {fault}: {shown}")
        if first or last:
            self._window = sized("tl_time_window", unit=(first or last).unit,
                                 to=last.value if last else 2**64 - 1,
                                 **{"from": first.value if first else 0})

    def rewind(self, window_flags: int = 0) -> None:
        if self._window:
            self._window.flags = window_flags
        for capture in self.captures:
            check(capture, lib.tl_capture_set_window(capture, self._window))

    def check_not_empty(self) -> None:
        if not all(lib.tl_capture_health(capture).is_empty for capture in self.captures):
            return
        findings = [finding for capture in self.captures
                    for finding in listed(lib.tl_capture_finding, capture)]
        error = EmptyError("\n".join(["found no trace that could be decoded",
                                      *(string(finding.message) for finding in findings)]))
        error.remedy = next(filter(None, (string(finding.remedy) for finding in findings)), "")
        raise error from None

    def warnings(self) -> Iterator[TraceWarning]:
        for index, capture in enumerate(self.captures):
            yield from map(warning_from, listed(lib.tl_capture_warning, capture))
            absence = lib.tl_report_absence(self.array, len(self.captures), index)
            if absence:
                yield warning_from(absence)

    def state(self) -> State:
        return State(
            tuple(describe_source(name, source) for name, capture in zip(self.names, self.captures)
                  for source in listed(lib.tl_capture_source, capture)), tuple(self.warnings()))


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return ""
