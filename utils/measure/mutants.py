"""Crashes and hangs of the passes on functions of MIR tests that are changed at random."""

import argparse
import random
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import mir

TIME_LIMIT = 10
KEPT = Path("target/mutants")
TYPE = r"<(?:vscale x )?\d+ x [sp]\d+>|\b[sp]\d+\b(?=\))"
WIDTHS = [1, 2, 3, 7, 8, 16, 24, 32, 33, 48, 63, 64, 65, 80, 96, 128, 129, 256, 1024]
NUMBERS = [0, *(sign * 2**bits + step for bits in (0, 3, 4, 5, 6, 7, 12, 16, 31, 32, 63)
                for sign in (1, -1) for step in (-1, 0))]  # fmt: skip
ANY_TARGET = ["legalizer", "regbankselect", "instruction-select", "localizer"]


@dataclass(frozen=True)
class Sample:
    flags: list[str]
    head: str
    body: str


def samples_of(path: Path) -> Iterator[Sample]:
    """Each function of a test, with the flags of each RUN line."""
    text = path.read_text(errors="replace")
    runs = [mir.llc_flags(re.sub("^rllc", "llc", line)) for line in mir.run_lines(text)]
    text = re.sub(r"^\s*(#|; *[A-Z][\w-]*:).*\n", "", text, flags=re.M)
    module = "".join(re.findall(r"^--- \|.*?^(?:\.\.\.\n|(?=---))", text, re.M | re.S))
    for head, body in re.findall(r"^(name:.*?^body:)(.*?)(?=^\.\.\.|^---|\Z)", text, re.M | re.S):
        if " G_" in body and len(module + body) < 20_000:
            yield from (Sample(flags, f"{module}---\n{head}", body) for flags in runs if flags)


class Mutator:
    def __init__(self, seed: int, opcodes: list[str]) -> None:
        self.random = random.Random(seed)
        self.opcodes = opcodes

    def replace(self, body: str, regex: str, new: Callable[[], str]) -> str:
        """Replaces one match, or every match with the same text, which tends to stay valid."""
        matches = list(re.finditer(regex, body))
        if not matches:
            return body
        old, text = self.random.choice(matches), new()
        if self.random.random() < 0.4:
            return body[: old.start()] + text + body[old.end() :]
        return re.sub(regex, lambda each: text if each[0] == old[0] else each[0], body)

    def type(self) -> str:
        choice = self.random.choice
        element = choice([f"s{choice(WIDTHS)}", choice(["s8", "s16", "s32", "s64", "p0", "p1"])])
        lanes = choice(["", "", "", "vscale x "]) + str(choice([2, 2, 3, 4, 5, 8, 16, 64]))
        return choice([element, f"<{lanes} x {element}>"])

    def width(self, body: str) -> str:
        old, new = self.random.choice([1, 8, 16, 32, 64]), self.random.choice(WIDTHS)
        return re.sub(rf"\b([si]){old}\b", rf"\g<1>{new}", body)

    def mutate(self, body: str) -> str:
        choice = self.random.choice

        def among(regex: str) -> str:
            return self.replace(body, regex, lambda: choice(re.findall(regex, body)))

        changes: list[Callable[[], str]] = [
            lambda: self.width(body),
            lambda: self.replace(body, TYPE, self.type),
            lambda: self.replace(body, r"\bG_\w+", lambda: choice(self.opcodes)),
            lambda: self.replace(body, r"(?<=[ (])-?\d+\b", lambda: str(choice(NUMBERS))),
            lambda: self.replace(body, r"COPY \$\w+", lambda: "G_IMPLICIT_DEF"),
            lambda: self.replace(body, r" :: .*|, [^,\n]*(?=\n)|(?<=\n).*\n", lambda: ""),
            lambda: among(r"(?<=[ ,])%\w+(?:\([^()]*\))?(?=,|\n)"),
            lambda: among(r"(?<=:)\w+(?=\()"),
            lambda: among(r"%bb\.\d+"),
            lambda: among(r"[%$]\w+(?=,|\n| =)"),
        ]
        return choice(changes)()


def outcome(rllc: Path, samples: list[Sample], opcodes: list[str], seed: int) -> str:
    mutator = Mutator(seed, opcodes)
    sample = mutator.random.choice(samples)
    body, flags = sample.body, sample.flags
    for _ in range(mutator.random.randint(1, 3)):
        body = mutator.mutate(body)
    if mutator.random.random() < 0.3:
        flags = [*flags, f"-run-pass={mutator.random.choice(ANY_TARGET)}"]
    text = sample.head + body
    try:
        result = subprocess.run(
            [rllc, *flags], input=text, capture_output=True, errors="replace", timeout=TIME_LIMIT
        )
        panic = re.search(r"panicked at (\S+)", result.stderr)
        if not panic and result.returncode in (0, 1, 70):
            return "refused" if result.returncode else "ran"
        failure = f"panic at {panic[1]}" if panic else f"status {result.returncode}"
    except subprocess.TimeoutExpired:
        failure = "hang"
    (KEPT / f"{seed}.mir").write_text(f"# RUN: llc {' '.join(flags)} %s\n# {failure}\n{text}")
    return failure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tests", type=Path, nargs="+", help="folders of MIR tests")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first mutant")


def main(arguments: argparse.Namespace) -> None:
    paths = sorted(path for folder in arguments.tests for path in folder.rglob("*.mir"))
    # A few from each file, so that large generated tests do not crowd out the others.
    by_file = (list(samples_of(path)) for path in paths)
    samples = [each for found in by_file for each in found[:: len(found) // 40 + 1]]
    opcodes = sorted({name for each in samples for name in re.findall(r"\bG_\w+", each.body)})
    KEPT.mkdir(parents=True, exist_ok=True)
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    with ThreadPoolExecutor(3) as pool:
        rllc = arguments.bin / "rllc"
        counts = Counter(pool.map(lambda seed: outcome(rllc, samples, opcodes, seed), seeds))
    for name, count in counts.most_common():
        print(f"{count:8} {name}")
    if counts.keys() - {"ran", "refused"}:
        raise SystemExit(f"the failing inputs are in {KEPT}")
