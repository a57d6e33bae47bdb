#!/usr/bin/env python3
"""Lists unused public functions and dependencies, and exits with 1 if there are any.

rustc's dead-code lint stops at `pub`. So a copy of the tree is checked in which every public
function is deprecated: one that draws no warning has no caller.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/unused-code"
# Its callers are the library's users.
PUBLIC_API = "src/api.rs"
FUNCTION = re.compile(r"^ *(?=pub (?:const )?fn (\w+))", re.MULTILINE)
IMPORT = re.compile(rb"^ *(?:pub\S* )?use [^;]*;", re.MULTILINE)


def output(*command: str, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


def deprecate_functions(name: str, tree: Path) -> Iterator[str]:
    """Marks each public function of the file with its place and name, and yields those."""
    text = (tree / name).read_text(encoding="utf-8")
    for function in reversed(list(FUNCTION.finditer(text))):
        before, after = text[: function.end()], text[function.end() :]
        line = before.count("\n") + 1
        note = f"{name}:{line}: {function[1]}"
        text = f'{before}#[deprecated = "{note}"] {after}'
        yield note
    (tree / name).write_text(text, encoding="utf-8")


def unused_functions(files: list[str]) -> list[str]:
    tree = WORK / "tree"
    shutil.rmtree(tree, ignore_errors=True)
    unused: set[str] = set()
    for name in files:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tree / name)
        if name.endswith(".rs") and name != PUBLIC_API and not name.startswith("fuzz/"):
            unused.update(deprecate_functions(name, tree))

    check = ["cargo", "check", "--workspace", "--all-targets", "--quiet", "--message-format=json"]
    for line in output(*check, f"--target-dir={WORK}", cwd=tree).splitlines():
        warning = json.loads(line).get("message", {})
        note = warning.get("message", "").partition("`: ")[2]
        if note in unused and not is_import(tree, warning["spans"][0]):
            unused.remove(note)
    return sorted(unused)


def is_import(tree: Path, span: dict[str, str]) -> bool:
    imports = IMPORT.finditer((tree / span["file_name"]).read_bytes())
    return any(int(span["byte_start"]) in range(*each.span()) for each in imports)


def unused_dependencies(files: list[str]) -> Iterator[str]:
    packages = json.loads(output("cargo", "metadata", "--no-deps", "--format-version=1"))[
        "packages"
    ]
    folders = [Path(package["manifest_path"]).parent for package in packages]
    code = dict.fromkeys(folders, "")
    for file in (ROOT / name for name in files if name.endswith(".rs")):
        owner = next(folder for folder in file.parents if folder in code)
        code[owner] += file.read_text(encoding="utf-8")

    wanted = set()
    for package, folder in zip(packages, folders, strict=True):
        for name in (dependency["name"] for dependency in package["dependencies"]):
            wanted.add(name)
            if not re.search(rf"\b{name.replace('-', '_')}(::| as )", code[folder]):
                yield f"{(folder / 'Cargo.toml').relative_to(ROOT)}: {name}"
    manifest = (ROOT / "Cargo.toml").read_text(encoding="utf-8")
    table = manifest.partition("[workspace.dependencies]")[2].partition("\n[")[0]
    for name in re.findall(r"^([\w-]+) =", table, re.MULTILINE):
        if name not in wanted:
            yield f"Cargo.toml: {name}"


def main() -> int:
    files = output("git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    files = [name for name in files if (ROOT / name).is_file()]
    unused = [*unused_dependencies(files), *unused_functions(files)]
    print(*(f"{each} is not used" for each in unused), f"{len(unused)} unused", sep="\n")
    return 1 if unused else 0


if __name__ == "__main__":
    sys.exit(main())
