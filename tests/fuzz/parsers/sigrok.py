"""The text of sigrok's UART decoder."""

from dump_texts import SIGROK, samples


def seeds():
    return samples(SIGROK)
