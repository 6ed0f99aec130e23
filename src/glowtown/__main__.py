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
    except Exception as error:
        from glowtown.doctor.probes import is_library_failure

        if not is_library_failure(error):
            raise
        sys.exit(f"error: a library did not load ({error}). For the fix, run: glowtown doctor")


def _run() -> None:
    try:
        from glowtown import cli

        cli.main()
    except Exception:  # a broken library may raise anything, and the parser loads some only when it runs
        if sys.argv[1:2] != ["doctor"]:
            raise
        from glowtown.doctor.checks import examine
        from glowtown.doctor.findings import report

        sys.exit(report(examine(), "--json" in sys.argv))


if __name__ == "__main__":
    main()
