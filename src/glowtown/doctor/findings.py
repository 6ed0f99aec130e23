"""What a check finds, and how it is shown."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    needed: bool
    """If not, games can still be made and played without it."""
    detail: str
    fix: str = ""


def report(findings: Sequence[Finding], as_json: bool) -> int:
    """Prints them, and returns the exit status."""
    lacking = [finding.name for finding in findings if finding.needed and not finding.ok]
    if as_json:
        print(json.dumps({"ok": not lacking, "checks": [*map(asdict, findings)]}, indent=2))
        return int(bool(lacking))
    width = max(len(finding.name) for finding in findings)
    for finding in findings:
        state = "ok" if finding.ok else "MISSING" if finding.needed else "optional"
        lines = f"{finding.detail}\n{finding.fix}".strip().splitlines()
        print(f"{state:9} {finding.name:{width}} ", f"\n{'':{width + 12}}".join(lines))
    print(f"\nGlowtown needs: {', '.join(lacking)}." if lacking else "\nGlowtown has all that it needs.")
    return int(bool(lacking))


def for_this_system(linux: str, windows: str, mac: str) -> str:
    return {"win32": windows, "darwin": mac}.get(sys.platform, linux)
