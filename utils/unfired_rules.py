#!/usr/bin/env python3
"""Lists the built-in rules that no lit test fires, and exits with 1 if there are any.

A family of rules counts as fired if one of its members is.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DECLARATION = re.compile(r"(?:rule|lower|select) +([\w{}]+)")
REWRITE = re.compile(r": (\w+) \((\S+\.rules):\d+\)$", re.MULTILINE)

# Stands in for rllc. The traced run is a second one, so that the test sees its usual output.
TRACER = """#!/bin/sh
input=$(mktemp -p {scratch})
cat > "$input"
{rllc} "$@" -trace-rules -filetype=null < "$input" > /dev/null 2> "$input.trace"
exec {rllc} "$@" < "$input"
"""


def declared_rules() -> Iterator[tuple[str, int, str]]:
    """The file, line and name of each built-in rule."""
    files = [*ROOT.glob("passes/rules/**/*.rules"), *ROOT.glob("targets/*/rules/**/*.rules")]
    for file in sorted(files):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if declaration := DECLARATION.match(line):
                yield file.relative_to(ROOT).as_posix(), number, declaration[1]


def fired_rules(commands: Path, tests: list[Path]) -> dict[str, set[str]]:
    """The names of the rules that these tests fire, by file."""
    fired: dict[str, set[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        tracer, rllc = Path(scratch, "tracer"), shlex.quote(str(commands.resolve() / "rllc"))
        tracer.write_text(TRACER.format(scratch=shlex.quote(scratch), rllc=rllc), encoding="utf-8")
        tracer.chmod(0o755)
        rlit = [commands / "rlit", f"--llc-binary={tracer}", f"--output-dir={scratch}", *tests]
        if subprocess.run([str(word) for word in rlit], stdout=sys.stderr).returncode > 1:
            sys.exit(2)
        for trace in Path(scratch).glob("*.trace"):
            for name, file in REWRITE.findall(trace.read_text(encoding="utf-8", errors="replace")):
                fired.setdefault(file, set()).add(name)
    return fired


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="*", type=Path, help="default: the targets' tests")
    parser.add_argument("--bin", type=Path, default=ROOT / "target/debug", help="rllc's folder")
    parser.add_argument("--only", default="", metavar="TEXT", help="part of a rule file's path")
    options = parser.parse_args()

    targets = [ROOT / "test" / target.name for target in ROOT.glob("targets/*/")]
    fired = fired_rules(options.bin, options.tests or targets)
    rules = [rule for rule in declared_rules() if options.only in rule[0]]
    unfired = 0
    for file, line, name in rules:
        members = re.compile(re.sub(r"\{\w+\}", r"\\w*", name))
        if not any(members.fullmatch(each) for each in fired.get(file, ())):
            print(f"{file}:{line}: {name}")
            unfired += 1
    print(f"{unfired} of {len(rules)} rules are not fired")
    return 1 if unfired else 0


if __name__ == "__main__":
    sys.exit(main())
