"""The `corrclust` command, which the package holds whole."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command on `sys.argv`, and return its exit status."""
    # The command answers Ctrl-C itself. Python's handler would raise after it has finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["corrclust", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
