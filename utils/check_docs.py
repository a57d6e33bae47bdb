#!/usr/bin/env python3
"""Checks that the docs' links lead somewhere, and that the names beside them exist there.

A name in backquotes must occur in a linked file if it is the text of the link, or if it is in the
column before the link in a table whose last column is headed "In".
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = ["*.md", "docs/*.md", "passes/rules/*.md", "utils/*/*.md"]
LINK = re.compile(r"(?<!\w)\[([^\]]*)\]\((?!\w+://)([^)#\s]+)[^)\s]*\)")


def contents(path: Path) -> str:
    files = [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
    return "\n".join(file.read_text() for file in files)


def problems(page: Path) -> Iterator[str]:
    has_in_column = is_code = False
    for number, line in enumerate(page.read_text().splitlines(), 1):
        is_code ^= line.startswith("```")
        has_in_column = line.endswith("| In |") or has_in_column and line.startswith("|")
        for link in [] if is_code else LINK.finditer(line):
            place, target = f"{page.relative_to(ROOT)}:{number}", page.parent / link[2]
            if not target.exists():
                yield f"{place}: there is no {link[2]}"
                continue
            is_in_column = has_in_column and line.endswith(f"| {link[0]} |")
            for name in re.findall("`(.*?)`", line.split("|")[-3] if is_in_column else link[1]):
                if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", contents(target)):
                    yield f"{place}: `{name}` is not in {link[2]}"


def main() -> int:
    pages = sorted(page for pattern in PAGES for page in ROOT.glob(pattern))
    found = [problem for page in pages for problem in problems(page)]
    print(*found, f"docs: {len(found)} broken references in {len(pages)} pages", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
