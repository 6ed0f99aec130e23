"""Where the `glowtown` command starts. The doctor runs even if the parser of commands doesn't load."""

import io
import sys

from glowtown.core.signals import INTERRUPTED, insist_on_interrupts
from glowtown.core.terminal import escape_standard_streams


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may not fit the console's encoding
    escape_standard_streams()
    insist_on_interrupts()
    try:
        _run()
    except KeyboardInterrupt:  # while the commands are still being imported
        sys.exit(INTERRUPTED)
    except ImportError as error:
        if (error.name or "").startswith("glowtown"):
            raise
        sys.exit(f"error: a library did not load ({error}). For the fix, run: glowtown doctor")


def _run() -> None:
    try:
        from glowtown import cli
    except Exception:  # a broken library may raise anything
        if sys.argv[1:2] != ["doctor"]:
            raise
        from glowtown.doctor.checks import examine
        from glowtown.doctor.findings import report

        sys.exit(report(examine(), "--json" in sys.argv))
    cli.main()


if __name__ == "__main__":
    main()
