#!/usr/bin/env python3
"""Regenerate the checks of MIR and IR tests, in place of LLVM's update_mir_test_checks.py.

The work is done by `rlit --update-checks`, from PATH or else from this checkout's target/.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path


def find_rlit() -> Path | None:
    """The rlit on PATH, or else the one that was built last."""
    if installed := shutil.which("rlit"):
        return Path(installed)
    target = Path(
        os.environ.get("CARGO_TARGET_DIR") or Path(__file__).resolve().parents[1] / "target"
    )
    builds = (path for path in target.glob("*/rlit") if path.is_file())
    return max(builds, key=lambda path: path.stat().st_mtime, default=None)


def rlit_arguments() -> list[str]:
    """The command line, as rlit takes it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="+", help="test files, or folders of them")
    parser.add_argument("--llc-binary", metavar="PROGRAM", help="the llc to run (default: rllc)")
    switches = [
        parser.add_argument(*names, action="store_true", help=description)
        for names, description in (
            (["-u", "--update-only"], "update only the tests whose checks were generated"),
            (["--print-fixed-stack"], "check fixed stack objects too"),
            (["--diff"], "write nothing: print what would change, and fail if anything would"),
        )
    ]
    for name, verb in (("--filter", "check only"), ("--filter-out", "do not check")):
        parser.add_argument(
            name,
            metavar="REGEX",
            dest="filters",
            action="append",
            default=[],
            type=f"{name}-lines={{}}".format,
            help=f"{verb} the lines that match",
        )
    options = parser.parse_args()
    arguments = [switch.option_strings[-1] for switch in switches if getattr(options, switch.dest)]
    if options.llc_binary:
        arguments.append(f"--llc-binary={options.llc_binary}")
    return ["--update-checks", *arguments, *options.filters, "--", *options.tests]


def main() -> None:
    arguments = rlit_arguments()
    rlit = find_rlit()
    if rlit is None:
        sys.exit("update_checks.py: rlit is neither on PATH nor in target/: run `cargo build`")
    os.execv(rlit, [str(rlit), *arguments])


if __name__ == "__main__":
    main()
