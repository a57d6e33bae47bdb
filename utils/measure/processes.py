"""Running and timing commands."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
LLC = "llc-22"


def run(command: Command, stdin: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            errors="replace",
            env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},
        )
    except FileNotFoundError:
        sys.exit(f"{command[0]} is missing; docs/measurements.md lists what is needed")


def must(command: Command) -> subprocess.CompletedProcess[str]:
    result = run(command)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))}\nfailed: {result.stderr[:400]}")
    return result


def seconds(command: Command, repeats: int = 1) -> float:
    """The elapsed time of one run. A shell repeats it, so that Python's overhead drops out."""
    start = time.perf_counter()
    must(["sh", "-ec", f'for i in $(seq {repeats}); do "$@"; done', "-", *command])
    return (time.perf_counter() - start) / repeats


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    megabytes: float


def usage(command: Command) -> Usage:
    with tempfile.NamedTemporaryFile("r") as report:
        must(["/usr/bin/time", "-o", report.name, "-f", "%U %S %M", *command])
        user, system, kilobytes = map(float, report.read().split())
    return Usage(user + system, kilobytes / 1024)
