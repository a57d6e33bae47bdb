"""How the time and memory of each pipeline grow when an input is ten times as large."""

import argparse
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from processes import usage
from stages import TARGETS

# Registers of these names exist on both targets.
ARGUMENTS = ["%x:_(s64) = COPY $x10", "%y:_(s64) = COPY $x11", "%p:_(p0) = COPY $x12"]
OPERATIONS = ["G_ADD", "G_XOR", "G_MUL", "G_SUB"]


def function(name: str, body: Iterable[str]) -> str:
    lines = "\n  ".join(["bb.0:", "liveins: $x10, $x11, $x12", *ARGUMENTS, *body])
    return f"---\nname: {name}\ntracksRegLiveness: true\nbody: |\n  {lines}\n...\n"


def store(value: str) -> str:
    return f"G_STORE {value}, %p :: (store (s64))"


def updates(instructions: int) -> Iterator[str]:
    for i in range(instructions // 5):
        yield f"%c{i}:_(s64) = G_CONSTANT i64 {8 * i}"
        yield f"%a{i}:_(p0) = G_PTR_ADD %p, %c{i}"
        yield f"%l{i}:_(s64) = G_LOAD %a{i} :: (load (s64))"
        yield f"%m{i}:_(s64) = G_MUL %l{i}, %c{i}"
        yield f"G_STORE %m{i}, %a{i} :: (store (s64))"


def chain(length: int) -> Iterator[str]:
    yield "%0:_(s64) = G_AND %x, %y"
    for i in range(length):
        yield f"%{i + 1}:_(s64) = {OPERATIONS[i % 4]} %{i}, %{'xyy'[i % 3]}"
    yield store(f"%{length}")


def uses(count: int) -> Iterator[str]:
    yield "%shared:_(s64) = G_LOAD %p :: (load (s64))"
    for i in range(count):
        yield f"%c{i}:_(s64) = G_CONSTANT i64 {i}"
        yield f"%v{i}:_(s64) = {OPERATIONS[i % 4]} %shared, %c{i}"
        yield store(f"%v{i}")


def blocks(count: int) -> Iterator[str]:
    """A ladder: each block can leave for the last one."""
    yield "%one:_(s64) = G_CONSTANT i64 1"
    yield "%v0:_(s64) = G_AND %x, %y"
    for i in range(1, count):
        yield f"%t{i}:_(s1) = G_ICMP intpred(ult), %v{i - 1}, %y"
        yield f"G_BRCOND %t{i}, %bb.{count}"
        yield f"G_BR %bb.{i}"
        yield f"bb.{i}:"
        yield f"%w{i}:_(s64) = G_MUL %v{i - 1}, %x"
        yield f"%v{i}:_(s64) = G_ADD %w{i}, %one"
        yield store(f"%v{i}")
    yield f"bb.{count}:"


SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "functions": (2_000, lambda n: "".join(function(f"f{i}", updates(25)) for i in range(n))),
    "instructions": (50_000, lambda n: function("f", updates(n))),
    "chain": (50_000, lambda n: function("f", chain(n))),
    "uses": (10_000, lambda n: function("f", uses(n))),
    "blocks": (10_000, lambda n: function("f", blocks(n))),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shape", action="append", choices=SHAPES, help="by default, all")


def main(arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.shape or SHAPES:
            size, generate = SHAPES[name]
            paths = [Path(folder, "small.mir"), Path(folder, "large.mir")]
            paths[0].write_text(generate(size))
            paths[1].write_text(generate(10 * size))
            for target in TARGETS:
                command = [arguments.bin / "rllc", f"-mtriple={target.name}", "-threads=1"]
                command += [*target.flags(target.passes), "-o", Path(folder, "out.mir")]
                small, large = (usage([*command, path]) for path in paths)
                print(
                    f"{name:13}{size:6} and {10 * size:<7}{target.name:9}"
                    f"{small.cpu_seconds:5.2f} and {large.cpu_seconds:5.2f} s"
                    f"{small.megabytes:6.0f} and {large.megabytes:.0f} MB",
                    flush=True,
                )
