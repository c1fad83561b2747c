"""python3 -m traceloom.fleet"""

import sys

if __name__ == "__main__":
    try:
        from .command import main
    except ModuleNotFoundError as error:
        sys.exit(f"traceloom: the fleet needs the Python package {error.name}; install "
                 "python3-distributed and python3-fsspec, or traceloom[fleet]")
    sys.exit(main(sys.argv[1:]))
