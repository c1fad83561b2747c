"""Intel HEX and S-records."""

from dump_texts import RECORDS, samples


def seeds():
    return samples(RECORDS)
