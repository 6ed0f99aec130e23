"""`glowtown doctor`"""

import typer

from glowtown.cli import options


def doctor(as_json: options.Json = False) -> None:
    """Say what this machine lacks, and how to get it."""
    from glowtown.doctor.checks import examine
    from glowtown.doctor.findings import report

    raise typer.Exit(report(examine(), as_json))
