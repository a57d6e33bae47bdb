"""Each pass beside llc's on a real C program, and the program run after the whole pipeline."""

import argparse
import tempfile
from pathlib import Path

import mir
from processes import LLC, must
from stages import PROGRAM, TARGETS, Target


def compare(rllc: Path, target: Target, source: Path, pass_name: str) -> None:
    def output(tool: str | Path, name: str) -> str:
        path = target.before(source, pass_name)
        return must([tool, *target.flags([name]), path, "-o", "-"]).stdout

    want = output(LLC, pass_name)
    got = output(rllc, pass_name)
    wrong = mir.differing(want, got, exact=pass_name == "none", legalizes=pass_name == "legalizer")
    # Functions that neither tool changes are not counted.
    before = "" if pass_name == "none" else output(LLC, "none")
    counted = len(mir.differing(want, before) | wrong)
    print(f"{target.name:9}{pass_name:32}{counted - len(wrong):4}/{counted}")


def output_of(target: Target, source: Path) -> str:
    """What the C or object file prints once clang has made it a program."""
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "a.out")
        must([*target.clang(), "-fuse-ld=lld", "-static", source, "-lm", "-o", binary])
        return must([f"qemu-{target.name}", binary]).stdout


def execute(tool: str | Path, target: Target, source: Path) -> tuple[str, int]:
    """The program's output and code size when `tool` runs the pipeline and llc does the rest."""
    with tempfile.TemporaryDirectory() as folder:
        selected, code = Path(folder, "a.mir"), Path(folder, "a.o")
        start = target.before(source, target.passes[0])
        must([tool, *target.flags(target.passes), "-global-isel-abort=1", start, "-o", selected])
        # llc's stack colouring crashes on stack objects that come from MIR.
        rest = ["-no-stack-coloring", "-start-before=finalize-isel", "-filetype=obj"]
        must([LLC, *target.llc_flags, *rest, selected, "-o", code])
        return output_of(target, code), int(must(["llvm-size-22", code]).stdout.split()[6])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", type=Path, default=PROGRAM)


def main(arguments: argparse.Namespace) -> None:
    rllc = arguments.bin / "rllc"
    for target in TARGETS:
        for pass_name in [*target.passes, "none"]:
            compare(rllc, target, arguments.source, pass_name)
        # llc's GlobalISel can miscompile, so clang's usual code generator is the judge.
        expected = output_of(target, arguments.source)
        for name, tool in [("rllc", rllc), ("llc", LLC)]:
            output, size = execute(tool, target, arguments.source)
            verdict = "right" if output == expected else "WRONG"
            print(f"{target.name:9}{name:5}{verdict} output, {size} bytes of code")
