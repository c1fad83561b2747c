"""What the user sees: progress, bad recordings, warnings and the summary."""

import collections
import json
import sys
import time
from operator import itemgetter
from typing import Counter, Dict, List

from .job import Outcome

MOST_WARNINGS_OF_A_KIND = 5
BAR_WIDTH = 30
SECONDS_BETWEEN_BARS = 0.1
CLEAR_LINE = "\r\x1b[K"


def say(message: str) -> None:
    """Messages quote recordings, whose text must not steer the terminal."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1]
                    for letter in message.replace("\n", "; "))
    print(f"{CLEAR_LINE * sys.stderr.isatty()}traceloom: {shown}", file=sys.stderr)


class Report:
    def __init__(self, total: int) -> None:
        self.numbers = dict.fromkeys(
            ("recordings", "decoded", "cached", "filtered_out", "lossy"), 0)
        self.bad: List[Dict[str, str]] = []
        self._warned: Counter[str] = collections.Counter()
        self._total = total
        self._started = time.monotonic()
        self._shown = 0.0

    def show_progress(self) -> None:
        now, done = time.monotonic(), self.numbers["recordings"]
        if not sys.stderr.isatty() or (now - self._shown < SECONDS_BETWEEN_BARS
                                       and done < self._total):
            return
        self._shown = now
        bar = "#" * (BAR_WIDTH * done // self._total)
        left = f", {(now - self._started) * (self._total - done) / done:.0f} s left" if done else ""
        print(f"{CLEAR_LINE}[{bar:{BAR_WIDTH}}] {done} of {self._total} recordings{left}", end="",
              file=sys.stderr, flush=True)

    def add(self, outcome: Outcome) -> None:
        self.numbers["recordings"] += 1
        self.show_progress()
        if outcome.problem:
            cause = outcome.problem.removeprefix(f"{outcome.name}: ")
            self.bad.append({"recording": outcome.name, "cause": cause})
            say(f"left out {outcome.name}: {cause}")
            return
        self.numbers["cached" if outcome.is_cached else "decoded"] += 1
        self.numbers["filtered_out"] += outcome.is_filtered_out
        self.numbers["lossy"] += outcome.is_lossy
        for code, message in outcome.warnings.items():
            self._warned[code] += 1
            if self._warned[code] <= MOST_WARNINGS_OF_A_KIND:
                prefix = "" if message.startswith(outcome.name) else f"{outcome.name}: "
                say(f"warning: {prefix}{message}")

    def summarize(self, as_json: bool) -> None:
        for code, count in sorted(self._warned.items()):
            if count > MOST_WARNINGS_OF_A_KIND:
                say(f"warning: {count} recordings in all have the warning {code}")
        numbers = self.numbers
        notes = [f"{numbers[key]} {words}" for key, words in (
            ("lossy", "with lost trace"), ("filtered_out", "with nothing that passes the filters"))
            if numbers[key]]
        say(f"{numbers['recordings']} recording{'s' * (numbers['recordings'] != 1)}: "
            + "; ".join([f"{numbers['decoded']} decoded, {numbers['cached']} from the cache, "
                         f"{len(self.bad)} bad", *notes]))
        if as_json:
            print(json.dumps({**numbers, "warnings": dict(sorted(self._warned.items())),
                              "bad": sorted(self.bad, key=itemgetter("recording"))}))
