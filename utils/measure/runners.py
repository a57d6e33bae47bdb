"""The speed of rfilecheck and rlit beside LLVM's FileCheck and lit."""

import argparse
import shlex
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import mir
from processes import LLC, Command, must, run, seconds

ROUNDS = 5
COMBINER = "aarch64-prelegalizer-combiner"
LLVM_TOOLS = Path("/usr/lib/llvm-22/bin")
LIT_CONFIGURATION = """import lit.formats
config.name = "combiner"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mir"]
"""


def report(name: str, theirs: list[float], ours: list[float]) -> None:
    base, time_taken = statistics.median(theirs), statistics.median(ours)
    print(f"{name}: LLVM {base * 1000:.1f} ms, ours {time_taken * 1000:.1f} ms", end=", ")
    print(f"{base / time_taken:.1f}x")


def filecheck(tools: Path, tests: Path, scratch: Path) -> None:
    """The first RUN line of the largest test of AMDGPU's load selection."""
    candidates = tests.glob("CodeGen/AMDGPU/GlobalISel/inst-select-load-*.mir")
    test = max(candidates, key=lambda path: path.stat().st_size)
    line = mir.run_lines(test.read_text())[0]
    must([LLC, *mir.llc_flags(line), test, "-o", scratch / "out"])
    words = [word.replace("%s", str(test)) for word in shlex.split(line.split("FileCheck")[1])]
    words.append(f"-input-file={scratch / 'out'}")
    times = [
        [seconds([tool, *words], repeats=20) for _ in range(ROUNDS)]
        for tool in (LLVM_TOOLS / "FileCheck", tools / "rfilecheck")
    ]
    report(f"FileCheck on {test.name}", *times)


def elapsed(command: Command) -> float:
    """The elapsed time of a test runner, which may exit with 1 because a test fails."""
    start = time.perf_counter()
    run(command)
    return time.perf_counter() - start


def lit(tools: Path, tests: Path, scratch: Path) -> None:
    """The tests of AArch64's pre-legalizer combiner, but for those that a release llc skips."""
    suite = scratch / "suite"
    suite.mkdir()
    for test in tests.glob("CodeGen/AArch64/GlobalISel/*.mir"):
        text = test.read_text()
        lines = mir.run_lines(text)
        if "REQUIRES:" not in text and all(COMBINER in line for line in lines):
            shutil.copyfile(test, suite / test.name)
    count = len(list(suite.iterdir()))
    (suite / "lit.cfg").write_text(LIT_CONFIGURATION)
    runners: list[Command] = [["lit-22", "--path", LLVM_TOOLS, suite], [tools / "rlit", suite]]
    report(f"lit on {count} tests", *([elapsed(each) for _ in range(ROUNDS)] for each in runners))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tests", type=Path, help="LLVM's llvm/test")


def main(arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        filecheck(arguments.bin, arguments.tests, Path(scratch))
        lit(arguments.bin, arguments.tests, Path(scratch))
