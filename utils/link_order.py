#!/usr/bin/env python3
"""Write link-order.txt: the functions that rllc runs on small files.

build.rs has the linker put them side by side, so that a run maps fewer pages. A stale list costs
only time. This needs valgrind, and `cargo build --release`.
"""

import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FLAGS = ["-mtriple=aarch64", "-run-pass=aarch64-prelegalizer-combiner", "-verify-machineinstrs"]
TESTS = ROOT / "test/aarch64/prelegalizer-combiner"
INPUTS = [ROOT / "examples/combine.mir", TESTS / "shifts.mir", TESTS / "vectors.mir"]
HEADER = "# Written by utils/link_order.py.\n"


def called_functions(source: Path, folder: Path) -> list[str]:
    profile = folder / "profile"
    tool = ["valgrind", "-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    rllc = [f"{ROOT}/target/release/rllc", *FLAGS, str(source), "-o", f"{folder}/out.mir"]
    subprocess.run([*tool, f"--callgrind-out-file={profile}", *rllc], check=True)
    return re.findall(r"^fn=(_(?:ZN|R)[^'\n]*)", profile.read_text(), re.MULTILINE)


def pattern(symbol: str) -> str:
    """The symbol without its hashes, which differ from build to build."""
    return re.sub(r"Cs[0-9A-Za-z]+_", "Cs*_", re.sub(r"(17h[0-9a-f]{16}E|\.llvm\.).*", "", symbol))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        symbols = [each for source in INPUTS for each in called_functions(source, Path(folder))]
    patterns = sorted(set(map(pattern, symbols)))
    (ROOT / "link-order.txt").write_text(HEADER + "".join(f"{each}\n" for each in patterns))


if __name__ == "__main__":
    main()
