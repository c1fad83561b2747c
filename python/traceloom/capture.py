"""A capture, and the questions that it answers."""

import operator
import os
import sys
import warnings
from functools import partial
from typing import (Any, Callable, Dict, Generator, Iterable, Iterator, List, Mapping, Optional,
                    Sequence, Tuple, TypeVar, Union)

import numpy

from . import _answers, _arrays, _inputs, _options, _symbols
from ._handle import Handle, Request, State, working_folder
from ._inputs import Given, Path
from ._jobs import Emit, Job, Pool
from ._options import ByCapture, File, Some, Time
from .descriptions import CodeFile, Place, Source
from .errors import ArgumentError, LossError, TraceWarning, identity

T = TypeVar("T")
R = TypeVar("R")


def _warn(warning: TraceWarning) -> None:
    """Blames the nearest line that is not the package's own."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def _is_by_time(order: Optional[str]) -> bool:
    if order not in (None, "time"):
        raise ArgumentError(f'order takes "time", not {order!r}')
    return order == "time"


class Capture:
    """One or more captures that open() has opened. Any thread may use it.

    Each method reads them afresh from the start, within the filters.
    """

    def __init__(self, request: Request, strict: bool,
                 on_warning: Callable[[TraceWarning], object]) -> None:
        self._pool = Pool(request)
        self._strict = strict
        self._on_warning = on_warning
        self._code_files: Optional[Tuple[CodeFile, ...]] = None
        try:
            self._state = self._ask(Handle.state, reads=False)
            self._from_opening = set(map(identity, self._state.warnings))
            for warning in self._state.warnings:
                on_warning(warning)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Ends any reading, and frees the files. What the capture has given stays valid."""
        self._pool.close()

    @property
    def closed(self) -> bool:
        return self._pool.is_closed

    def __enter__(self) -> "Capture":
        self._pool.check_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        names = [each.name for each, _ in self._pool.request.inputs]
        shown = f"{names[0]!r}" + (f" and {len(names) - 1} more" if names[1:] else "")
        return f"<traceloom.Capture {shown}{', closed' if self.closed else ''}>"

    def __reduce__(self) -> Any:
        raise TypeError("a capture cannot be pickled or copied; open it again from its path")

    def _take_in(self, state: State) -> None:
        self._state = state
        for warning in state.warnings:
            if identity(warning) not in self._from_opening:
                self._on_warning(warning)

    def _run(self, work: Callable[[Handle, Emit[T]], R], reads: bool) -> Generator[T, None, R]:
        states: List[State] = []
        notices: List[TraceWarning] = []

        def work_and_look(handle: Handle, emit: Emit[T]) -> R:
            try:
                return work(handle, emit)
            finally:
                states.extend([handle.state()] if reads else [])
                notices.extend(handle.notices.hand_over())

        def warn() -> None:
            for notice in notices:
                self._on_warning(notice)
            for state in states:
                self._take_in(state)

        try:
            result = yield from Job(self._pool, work_and_look).items()
        except Exception:
            # The warnings often say why it failed.
            if not self.closed:
                warn()
            raise
        warn()
        losses = [str(loss) for state in states for loss in state.losses]
        if self._strict and losses:
            raise LossError("\n".join(losses))
        return result

    def _stream(self, work: Callable[[Handle, Emit[T]], None]) -> Generator[T, None, None]:
        self._pool.check_open()
        return self._run(work, reads=True)

    def _ask(self, work: Callable[[Handle], R], reads: bool = True) -> R:
        running: Generator[None, None, R] = self._run(lambda handle, emit: work(handle), reads)
        try:
            while True:
                next(running)
        except StopIteration as end:
            result: R = end.value
            return result

    @property
    def sources(self) -> Tuple[Source, ...]:
        """A row's `source` is an index into these. A raw dump can gain one while it is read."""
        return self._state.sources

    @property
    def code_files(self) -> Tuple[CodeFile, ...]:
        """A row's `code_file` is an index into these, or -1."""
        if self._code_files is None:
            self._code_files = self._ask(_symbols.code_files, reads=False)
        return self._code_files

    @property
    def input_files(self) -> List[str]:
        """The paths of the files that the results depend on: the trace, the code and its names."""
        return self._ask(_answers.input_files, reads=False)

    @property
    def warnings(self) -> Tuple[TraceWarning, ...]:
        """Those from opening, and from the latest reading that has ended."""
        return self._state.warnings

    @property
    def is_lossy(self) -> bool:
        """Whether opening or that reading found trace lost, or at odds with the code."""
        return bool(self._state.losses)

    def ranges(self, *, order: Optional[str] = None) -> Iterator["numpy.recarray[Any, Any]"]:
        """Yields record arrays with a row for each run of instructions.

        The columns are start, end (exclusive), instructions, time, code_file, source, thread,
        process, flags, isa and waypoint. With order="time" the sources are merged by their times.
        """
        return self._stream(partial(_arrays.read_ranges, _is_by_time(order)))

    def elements(self, *kinds: str,
                 order: Optional[str] = None) -> Iterator["numpy.recarray[Any, Any]"]:
        """Yields record arrays with a row for each element of these kinds, or of all kinds.

        The columns are kind, offset, time, code_file, source, thread and process, and then the
        fields of the kinds, which are 0 in a row of another kind.
        """
        return self._stream(
            partial(_arrays.read_elements, _arrays.choose_kinds(kinds), _is_by_time(order)))

    def flow(self) -> Iterator["numpy.recarray[Any, Any]"]:
        """Yields record arrays with a row for each change of a thread's stack, or of its core.

        The columns are time, function, thread_name, source, thread, process, depth, kind,
        exception, is_call and has_time. names("flow_kind") names the kinds.
        """
        return self._stream(_arrays.read_flow)

    def profile(self, *, lines: bool = False) -> Dict[str, Any]:
        """What `traceloom profile --json` prints. With `lines` it has those of `--by line` too."""
        return self._ask(partial(_answers.profile, bool(lines)))

    def calls(self, function: str) -> Dict[str, Any]:
        """What `traceloom calls --json` prints: the costs of a function's calls."""
        return self._ask(partial(_answers.calls, function))

    def backtrace(self, at: Optional[Time] = None) -> Dict[str, Any]:
        """What `traceloom backtrace --json` prints: the stacks at a moment, or the last fault."""
        return self._ask(partial(_answers.backtrace, _options.time_text("at", at)))

    def logs(self, port: Optional[int] = None, *,
             order: Optional[str] = None) -> Iterator[Dict[str, Any]]:
        """Yields the lines of `traceloom log --json`: the text and values that software wrote."""
        return _answers.parse_lines(
            self._stream(partial(_answers.logs, _options.port(port), _is_by_time(order))))

    def health(self) -> Dict[str, Any]:
        """What `traceloom stats --json` prints: totals, and what was lost or is missing."""
        return self._ask(_answers.health)

    def export(self, format: str, path: Path, *, path_prefixes: Iterable[str] = ()) -> List[str]:
        """Writes what `traceloom export` writes, whole or not at all, and returns its remarks.

        In counts, a binary's path loses the first of `path_prefixes` that it starts with.
        """
        return self._ask(partial(_answers.export, format, os.fsdecode(path), [*path_prefixes]))

    def locate(self, address: int, code_file: Optional[int] = None) -> Place:
        """Looks up the function and the line of an address, as it ran.

        Give its row's code_file wherever processes may have different code at one address.
        """
        return self.locate_all([address], None if code_file is None else [code_file])[0]

    def locate_all(self, addresses: Iterable[int],
                   code_files: Optional[Iterable[int]] = None) -> List[Place]:
        """As locate(), for two columns. This is far quicker than a call for each."""
        wanted = [_options.address(each) for each in addresses]
        numbers: List[Optional[int]] = (
            [None] * len(wanted) if code_files is None else [*map(operator.index, code_files)])
        if len(numbers) != len(wanted):
            raise ArgumentError(f"there are {len(wanted)} addresses and {len(numbers)} code files")
        return self._ask(partial(_symbols.locate, [*zip(wanted, numbers)]), reads=False)


def open(
    capture: Union[Given, Sequence[Given]], *more: Given,
    name: Optional[str] = None,
    elf: Optional[ByCapture[Some[File]]] = None,
    bin: Optional[ByCapture[Some[File]]] = None,
    symfs: Optional[Path] = None,
    buildid_dir: Optional[Path] = None,
    source_map: Union[None, Some[str], Mapping[Any, Path]] = None,
    meta: Optional[ByCapture[Some[Path]]] = None,
    memory: Optional[ByCapture[Some[File]]] = None,
    source: Optional[Some[str]] = None,
    core: Optional[str] = None,
    framing: Optional[str] = None,
    write_pointer: Optional[int] = None,
    rate: Optional[ByCapture[int]] = None,
    offset: Optional[ByCapture[int]] = None,
    buffer: Optional[str] = None,
    id: Optional[Some[int]] = None,
    thread: Optional[Some[Union[int, str]]] = None,
    process: Optional[Some[Union[int, str]]] = None,
    binary: Optional[Some[str]] = None,
    cpu: Optional[Some[int]] = None,
    from_: Optional[Time] = None,
    to: Optional[Time] = None,
    threads: Optional[int] = None,
    plain: bool = False,
    strict: bool = False,
    on_warning: Optional[Callable[[TraceWarning], object]] = None,
) -> Capture:
    """Opens a capture, or several whose results are summed.

    Each is a path, bytes, or a binary file; messages call the last two by `name`. The other
    keywords are the command line's options. One that may be repeated takes a list. A file with an
    address is (path, address) or "PATH@ADDRESS", and CAPTURE=VALUE is {capture: value}.

    With `strict`, a reading that has lost trace ends in a LossError. `on_warning` takes the
    warnings in place of Python's warnings module.
    """
    given = dict(locals())
    several = [*capture, *more] if isinstance(capture, (list, tuple)) else [capture, *more]
    if not several:
        raise ArgumentError("there is no capture to open")
    inputs = [_inputs.take(each, name) for each in several]
    names = {each.name for each in inputs}
    request = Request([(each, _options.gather(given, each.name, names)) for each in inputs],
                      _options.time_text("from_", from_), _options.time_text("to", to),
                      working_folder())
    return Capture(request, strict, on_warning or _warn)
