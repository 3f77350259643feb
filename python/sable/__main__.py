"""The `sable` command, which the package brings."""

import os
import signal
import sys

from ._ffi import PACKAGE


def main() -> None:
    # Python ignores these, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(PACKAGE / "bin" / "sable", ["sable", *sys.argv[1:]])


if __name__ == "__main__":
    main()
