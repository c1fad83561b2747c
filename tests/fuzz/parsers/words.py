"""A list of values."""

from dump_texts import LISTS, samples


def seeds():
    return samples(LISTS)
