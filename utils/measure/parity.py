"""How many RUN lines of LLVM's MIR tests give llc's result, by target and stage."""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import mir
from processes import LLC, run

TARGETS = {"aarch64": "aarch64|arm64", "riscv": "riscv", "amdgpu": "amdgcn"}
STAGES = {
    "precombine": r"\w+(-O0)?-prelegalizer-combiner",
    "postcombine": r"\w+-(postlegalizer-(combiner|lowering)|regbank-combiner)",
    "legalize": "legalizer|localizer",
    "regbank": "regbankselect",
    "select": "instruction-select|aarch64-post-select-optimize",
}
TARGET_FLAGS = ("-mtriple=", "-march=", "-mcpu=", "-mattr=", "-simplify-mir")


@dataclass(frozen=True, order=True)
class Case:
    suite: str
    path: Path
    flags: tuple[str, ...]


def cases_of(path: Path) -> Iterator[Case]:
    text = path.read_text(errors="replace")
    for line in mir.run_lines(text):
        flags = tuple(mir.llc_flags(line))
        machine = " ".join(flag for flag in flags if flag.startswith(("-mtriple", "-march")))
        machine = machine or "".join(re.findall(r"target triple.*", text))
        target = next((name for name in TARGETS if re.search(TARGETS[name], machine)), None)
        if not flags or not target:
            continue
        passes = next(flag for flag in flags if flag.startswith("-run-pass=")).partition("=")[2]
        if line.startswith("not "):
            if passes in ("none", "machineverifier"):
                yield Case("errors", path, flags)
            continue
        reading = (flag for flag in flags if flag.startswith(TARGET_FLAGS))
        yield Case(f"{target}-roundtrip", path, (*reading, "-run-pass=none"))
        for stage, names in STAGES.items():
            if re.fullmatch(names, passes):
                yield Case(f"{target}-{stage}", path, flags)


def complaint(stderr: str) -> list[str]:
    """Where a refusal points: the functions that the verifier names, or the reader's line."""
    named = sorted(set(re.findall(r"^- function: +(\S+)", stderr, re.M)))
    return named or re.findall(r"\.mir:(\d+):\d+:", stderr)[:1]


def matches(case: Case, rllc: Path) -> bool | None:
    """None where llc gives nothing to compare with."""
    words: list[str | Path] = [*case.flags, case.path, "-o", "-"]
    want, got = run([LLC, *words]), run([rllc, *words])
    if case.suite == "errors":
        if not want.returncode or not complaint(want.stderr):
            return None
        return got.returncode in (1, 70) and complaint(got.stderr) == complaint(want.stderr)
    if want.returncode or not mir.functions(want.stdout, exact=True):
        return None
    exact, legalizes = case.suite.endswith("roundtrip"), case.suite.endswith("legalize")
    return not got.returncode and not mir.differing(want.stdout, got.stdout, exact, legalizes)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tests", type=Path, help="LLVM's llvm/test, or a folder in it")
    parser.add_argument("--suite", default="", help="only suites that match this regex")
    parser.add_argument("--only", default="", help="only files that match this regex")
    parser.add_argument("--fails", action="store_true", help="list the cases that differ")


def main(arguments: argparse.Namespace) -> None:
    paths = [
        path for path in arguments.tests.rglob("*.mir") if re.search(arguments.only, str(path))
    ]
    found = {case for path in paths for case in cases_of(path)}
    cases = sorted(case for case in found if re.search(arguments.suite, case.suite))
    suites = defaultdict(list)
    with ThreadPoolExecutor() as pool:
        outcomes = pool.map(lambda case: matches(case, arguments.bin / "rllc"), cases)
        for case, outcome in zip(cases, outcomes, strict=True):
            if outcome is not None:
                suites[case.suite].append(outcome)
            if outcome is False and arguments.fails:
                print("differs:", *case.flags, case.path)
    for suite, results in suites.items():
        print(f"{suite:22}{sum(results):5}/{len(results):<5}{sum(results) / len(results):7.1%}")
