"""Exports the sum of many recordings, which a Dask cluster decodes.

    python3 -m traceloom.fleet 'day/*.data' --symfs root --format llvm -o program.raw

Each recording becomes a file of counts, and these are merged as a tree. See docs/fleet.md.
"""
