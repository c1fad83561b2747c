"""The body of a file of counts that has rows in every table."""

from fleets import KEPT_COUNTS

HEADER_SIZE = 20


def seeds():
    return [KEPT_COUNTS.read_bytes()[HEADER_SIZE:]]
