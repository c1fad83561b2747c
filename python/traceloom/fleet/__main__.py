"""python3 -m traceloom.fleet"""

import logging
import sys

if __name__ == "__main__":
    try:
        from .command import main
    except ModuleNotFoundError as error:
        sys.exit(f"traceloom: the fleet needs the Python package {error.name}; install "
                 "python3-distributed and python3-fsspec, or traceloom[fleet]")
    # Dask logs tracebacks of the failures that the command reports in its own words.
    logging.disable(logging.ERROR)
    sys.exit(main(sys.argv[1:]))
