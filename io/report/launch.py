"""What the program starts. It first says, on a descriptor of its own, whether this Python can do the job.

Any Python must be able to read this file, so that an old one can say that it is old.
"""

import importlib
import os
import signal
import sys

VERDICT = 3
OLDEST = (("numpy", (1, 21)), ("h5py", (3, 0)), ("matplotlib", (3, 6)), ("matplotlib.figure", ()), ("PIL", (9, 1)))


def lack() -> str:
    if tuple(sys.version_info) < (3, 10):
        return "is older than 3.10"
    for name, oldest in OLDEST:
        try:
            module = importlib.import_module(name)
        except Exception as error:  # Packages that were built for another numpy raise all sorts.
            is_absent = isinstance(error, ImportError) and error.name == name
            return "has no " + name if is_absent else "cannot import " + name + " (" + str(error)[:120] + ")"
        if oldest and tuple(map(int, module.__version__.split(".")[:2])) < oldest:
            return "has a " + name + " older than " + ".".join(map(str, oldest))
    return ""


def leave(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # Ctrl-C comes twice: from the terminal, and from the program.
    sys.exit(128 + number)


def main() -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    # A lock would fail where the file system has none, and a notebook's back end may not exist here.
    os.environ.update(HDF5_USE_FILE_LOCKING="FALSE", MPLBACKEND="agg")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    lacking = lack()
    os.write(VERDICT, (lacking or "ready").encode(errors="replace"))
    if lacking:
        return 1
    from report import command

    return command.main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
