"""Saleae's tables."""

from dump_texts import SALEAE, samples


def seeds():
    return samples(SALEAE)
