"""Starting the viewer in a test, and comparing its answers with a plain whole decode."""

import collections
import json
import random

from bench.viewer_client import Viewer
from support import TRACELOOM, json_object, traceloom

WIDTH = 1000
STEPS = 16 * WIDTH
ASLEEP, INSTRUCTION, LOST = 1, 2, 4

Box = collections.namedtuple("Box", "track row start end name count flags value least most",
                             defaults=(0, 0, 0))
Frame = collections.namedtuple("Frame", "start end row name")


def view(test, *words, **options):
    """Starts a server, which must end well when the test does, and waits for its index."""
    viewer = Viewer([TRACELOOM, "view", *map(str, words)], **options)
    test.addCleanup(lambda: test.assertEqual(viewer.stop(), 0, viewer.said))
    viewer.status = viewer.wait()
    viewer.length = viewer.status["axis"]["length"]
    viewer.tracks = {each["number"]: each for each in viewer.status["tracks"]}
    return viewer


def boxes(viewer, start, end):
    picture = viewer.ask("picture", start, end, width=WIDTH)
    step = (end - start) / STEPS
    return [box._replace(start=start + box.start * step, end=start + box.end * step,
                         name=picture["names"][box.name])
            for box in map(lambda fields: Box(*fields), picture["boxes"])]


def counts(functions):
    """Sums rows of a name, instructions, inclusive instructions and calls, by name."""
    sums = collections.Counter()
    for name, *numbers in functions:
        sums.update({(name, column): number for column, number in enumerate(numbers[:3])})
    return +sums


def check_ranges_add_up(test, viewer, *words, parts=5):
    """Ranges are decoded from checkpoints, and the profile is of one plain pass."""
    chance = random.Random(parts)
    cuts = [0, *sorted(chance.uniform(0, viewer.length) for _ in range(parts - 1)), viewer.length]
    ranges = list(zip(cuts, cuts[1:]))
    chance.shuffle(ranges)
    expected = counts((each["name"], each["instructions"], each["inclusive"], each["calls"])
                      for each in json_object("profile", *words, "--plain")["functions"])
    test.assertTrue(expected)
    for asked in ([(0, viewer.length)], ranges):
        answers = [viewer.ask("figures", *each) for each in asked]
        # A profile has no row for a caller that the filters leave out.
        found = counts(row for each in answers for row in each["functions"]
                       if row[1] or (row[0], 1) in expected)
        # A table has only the costliest functions.
        is_cut = any(each["functionCount"] > len(each["functions"]) for each in answers)
        test.assertEqual(sum(each["instructions"] for each in answers),
                         sum(number for (_, column), number in expected.items() if not column))
        test.assertEqual(found - expected, {})
        test.assertEqual({} if is_cut else expected - found, {})


def plain_frames(viewer, *words):
    """The frames of a timeline that was exported in one plain pass, by the viewer's tracks."""
    text = traceloom("export", *words, "--plain", "--format", "chrome", "-o", "-").stdout
    events = json.loads(text, parse_float=lambda digits: int(digits.replace(".", "")))
    numbers = {(each["group"], each["name"]): number for number, each in viewer.tracks.items()
               if each["kind"] == "calls"}
    origin = int(viewer.status["axis"].get("origin", 0))
    names, stacks, frames = {}, collections.defaultdict(list), collections.defaultdict(list)
    for event in events["traceEvents"]:
        thread = event["pid"], event.get("tid")
        if event["ph"] == "M" and event["name"] in ("process_name", "thread_name"):
            names[thread[:1] if event["name"] == "process_name" else thread] = event["args"]["name"]
        elif event["ph"] == "B":
            stacks[thread].append(event)
        elif event["ph"] == "E":
            begin = stacks[thread].pop()
            frames[numbers.get((names[thread[:1]], names[thread]))].append(Frame(
                begin["ts"] - origin, event["ts"] - origin, len(stacks[thread]), begin["name"]))
    frames.pop(None, None)
    return frames


def check_calls(test, viewer, frames, count=20, slack=2.5):
    """The plain pass rounds its estimates, so only frames that outlast the slack can be found."""
    chance = random.Random(count)
    long_enough = [(track, frame) for track in sorted(frames) for frame in frames[track]
                   if frame.end - frame.start > 4 * slack]
    longest = sorted(long_enough, key=lambda each: each[1].start - each[1].end)[:count // 4]
    for track, frame in longest + chance.sample(long_enough, min(count, len(long_enough))):
        middle = (frame.start + frame.end) / 2
        call = viewer.ask("call", middle, track=track, row=frame.row).get("call", {})
        test.assertEqual(call.get("name"), frame.name, frame)
        test.assertAlmostEqual(call["from"], frame.start, delta=slack)
        test.assertAlmostEqual(call["to"], frame.end, delta=slack, msg=(frame, call))
