"""Python runs this folder from the spec's, with the model's file or module and its name as arguments.

Any Python must be able to read this file, so that an old one can say that it is old.
"""

import sys

if tuple(sys.version_info) < (3, 9):
    sys.exit(sys.executable + " is older than Python 3.9; name another with python = under [worker]")

from drove_worker.serve import main

main(sys.argv[1], sys.argv[2])
