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
    wrong = mir.differing(want, output(rllc, pass_name), exact=pass_name == "none")
    # A function that both leave alone earns no credit.
    before = "" if pass_name == "none" else output(LLC, "none")
    counted = len(mir.differing(want, before) | wrong)
    print(f"{target.name:9}{pass_name:32}{counted - len(wrong):4}/{counted}")


def execute(tool: str | Path, target: Target, source: Path) -> tuple[str, int]:
    """The program's output and code size when `tool` runs the pipeline and llc does the rest."""
    with tempfile.TemporaryDirectory() as folder:
        selected, code, binary = (Path(folder, name) for name in ("a.mir", "a.o", "a.out"))
        start = target.before(source, target.passes[0])
        must([tool, *target.flags(target.passes), "-global-isel-abort=1", start, "-o", selected])
        # llc's stack colouring crashes on stack objects that come from MIR.
        rest = ["-no-stack-coloring", "-start-before=finalize-isel", "-filetype=obj"]
        must([LLC, *target.llc_flags, *rest, selected, "-o", code])
        must([*target.clang(), "-fuse-ld=lld", "-static", code, "-lm", "-o", binary])
        size = int(must(["llvm-size-22", code]).stdout.split()[6])
        return must([f"qemu-{target.name}", binary]).stdout, size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", type=Path, default=PROGRAM)


def main(arguments: argparse.Namespace) -> None:
    rllc = arguments.bin / "rllc"
    for target in TARGETS:
        for pass_name in [*target.passes, "none"]:
            compare(rllc, target, arguments.source, pass_name)
        got, want = (execute(tool, target, arguments.source) for tool in (rllc, LLC))
        verdict = "the same" if got[0] == want[0] else "DIFFERENT"
        print(f"{target.name:9}{verdict} output; code size {got[1] / want[1]:.4f} of llc's")
