"""Measures rllc beside LLVM 22. Run from the project's root after `cargo build --release`.

docs/measurements.md gives each figure with its command.
"""

import argparse
from pathlib import Path

import instructions
import mutants
import parity
import program
import runners
import scaling
import soundness
import speed


def main() -> None:
    parser = argparse.ArgumentParser(prog="utils/measure", description=__doc__)
    parser.add_argument(
        "--bin",
        type=lambda path: Path(path).absolute(),
        default="target/release",
        help="the folder with rllc, rprove, rlit and rfilecheck",
    )
    commands = parser.add_subparsers(required=True)
    for module in (parity, program, speed, scaling, runners, mutants, soundness, instructions):
        name = module.__name__
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.main)
    arguments = parser.parse_args()
    arguments.run(arguments)


main()
