"""A debugger's rows of memory."""

from dump_texts import ROWS, samples


def seeds():
    return samples(ROWS)
