"""Time, memory and instructions beside llc's. Times need a quiet machine."""

import argparse
import re
import tempfile
from pathlib import Path

from processes import LLC, Command, must, seconds, usage
from stages import AARCH64, AMDGCN, PROGRAM, RISCV64, TARGETS, Target

ROUNDS = 3


def whole_run(name: str, rllc: Path, words: Command, repeats: int = 1) -> None:
    ours: Command = [rllc, *words]
    theirs: Command = [LLC, *words]
    # Pinning costs a process, which would swamp a small file; that runs on one thread anyway.
    pinned = ["taskset", "-c", "0", *ours] if repeats == 1 else ours
    rounds = [[seconds(each, repeats) for each in (theirs, pinned, ours)] for _ in range(ROUNDS)]
    base, one_core, _ = min(rounds, key=lambda times: times[0] / times[1])
    print(
        f"{name:32}llc {base * 1000:7.1f} ms   one core {base / one_core:4.1f}x"
        f"   all cores {min(times[0] / times[2] for times in rounds):4.1f}x"
        f"   memory {usage(ours).megabytes:.0f}/{usage(theirs).megabytes:.0f} MB"
    )


def instructions(command: Command) -> int:
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    report = must([*counter, *command]).stderr
    return int(re.findall(r"I\s+refs:\s+([\d,]+)", report)[0].replace(",", ""))


def counted_run(name: str, rllc: Path, words: Command, less: Command | None = None) -> None:
    """Counts what a run executes, less what another does."""
    tools: list[Command] = [[LLC], [rllc, "-threads=1"]]
    theirs, ours = (
        instructions([*tool, *words]) - (instructions([*tool, *less]) if less else 0)
        for tool in tools
    )
    print(
        f"{name:32}million instructions: llc {theirs / 1e6:6.0f}   rllc {ours / 1e6:5.0f}"
        f"   {theirs / ours:4.1f}x"
    )


def pass_seconds(command: Command, row: str) -> float:
    """The least elapsed time that -time-passes reports in the row that the regex finds."""
    reports = (must([*command, "-time-passes", "-filetype=null"]).stderr for _ in range(ROUNDS))
    return min(float(re.findall(row, report, re.M | re.I)[0]) for report in reports)


def each_pass(rllc: Path, target: Target) -> None:
    for name in target.passes:
        words: Command = [*target.flags([name]), target.before(PROGRAM, name)]
        ours = pass_seconds([rllc, "-threads=1", *words], rf"([\d.]+) +[\d.]+% +{name}$")
        theirs = pass_seconds([LLC, *words], rf"([\d.]+) \( *[\d.]+%\) +{name.replace('-', '')}$")
        print(f"{target.name:9}{name:32}llc {theirs * 1000:5.1f} ms   rllc {ours * 1000:5.1f} ms")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--passes", action="store_true", help="compare the passes alone")
    parser.add_argument("--instructions", action="store_true", help="count them, with valgrind")


def passes_alone(rllc: Path, counts: bool) -> None:
    for target in TARGETS:
        if counts:
            rest: Command = [target.before(PROGRAM, target.passes[0]), "-filetype=null"]
            idle: Command = [*target.flags(["none"]), *rest]
            counted_run(target.name, rllc, [*target.flags(target.passes), *rest], idle)
        else:
            each_pass(rllc, target)


def main(arguments: argparse.Namespace) -> None:
    rllc, combiner = arguments.bin / "rllc", AARCH64.passes[0]
    if arguments.passes:
        return passes_alone(rllc, arguments.instructions)
    with tempfile.TemporaryDirectory() as folder:
        output: Command = ["-o", Path(folder, "out.mir")]
        small = ["-mtriple=aarch64", f"-run-pass={combiner}", "-verify-machineinstrs"]
        if not arguments.instructions:
            whole_run("a small file", rllc, [*small, "examples/combine.mir", *output], repeats=100)
        compare = counted_run if arguments.instructions else whole_run
        for name, target, passes in [
            ("none", AARCH64, ["none"]),
            (combiner, AARCH64, [combiner]),
            ("the AArch64 pipeline", AARCH64, AARCH64.passes),
            ("the RISC-V pipeline", RISCV64, RISCV64.passes),
            ("the AMDGPU pipeline", AMDGCN, AMDGCN.passes),
        ]:
            source = target.before(PROGRAM, passes[0])
            compare(name, rllc, [*target.flags(passes), source, *output])
