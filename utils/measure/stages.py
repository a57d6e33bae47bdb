"""A C program as llc's MIR before each GlobalISel pass, kept under target/."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from processes import LLC, must

PROGRAM = Path(__file__).with_name("libraries.c")


@dataclass(frozen=True)
class Target:
    name: str
    clang_flags: list[str]
    llc_flags: list[str]
    passes: list[str]

    def before(self, source: Path, pass_name: str) -> Path:
        """The MIR that llc gives to this pass; for `none`, the MIR after the whole pipeline."""
        digest = hashlib.sha1(source.read_bytes()).hexdigest()[:8]
        folder = Path("target/measure", f"{source.stem}-{digest}", self.name)
        path = folder / f"before-{pass_name}.mir"
        if path.exists():
            return path
        folder.mkdir(parents=True, exist_ok=True)
        step: list[str | Path]
        if index := [*self.passes, "none"].index(pass_name):
            previous = self.passes[index - 1]
            step = [f"-run-pass={previous}", self.before(source, previous)]
        else:
            must([*self.clang(), "-S", "-emit-llvm", source, "-o", folder / "ir"])
            step = ["-stop-after=irtranslator", folder / "ir"]
        must([LLC, *self.llc_flags, *step, "-o", folder / "partial"])
        return (folder / "partial").replace(path)

    def clang(self) -> list[str]:
        options = "-O2 -w -fno-vectorize -fno-slp-vectorize -idirafter /usr/include"
        return ["clang-22", f"--target={self.name}-linux-gnu", *options.split(), *self.clang_flags]

    def flags(self, passes: list[str]) -> list[str]:
        return [*self.llc_flags, f"-run-pass={','.join(passes)}"]


AARCH64 = Target(
    "aarch64",
    clang_flags=[],
    llc_flags=["-global-isel", "-relocation-model=pic"],
    passes=[
        "aarch64-prelegalizer-combiner",
        "localizer",
        "legalizer",
        "aarch64-postlegalizer-combiner",
        "aarch64-postlegalizer-lowering",
        "regbankselect",
        "instruction-select",
    ],
)
RISCV64 = Target(
    "riscv64",
    clang_flags=["-march=rv64gc"],
    llc_flags=["-global-isel", "-relocation-model=pic", "-mattr=+m,+a,+f,+d,+c"],
    passes=[
        "riscv-prelegalizer-combiner",
        "legalizer",
        "riscv-postlegalizer-combiner",
        "regbankselect",
        "instruction-select",
    ],
)
# Those whose programs can be run here.
TARGETS = [AARCH64, RISCV64]
# The GPU has no C library: the program borrows AArch64's headers, and is never linked. At -O2 the
# inliner would copy nearly every function into its callers.
AMDGCN = Target(
    "amdgcn",
    clang_flags=[
        *["--target=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-fno-builtin"],
        *["-fno-inline-functions", "-isystem", "/usr/aarch64-linux-gnu/include"],
    ],
    # Neither tool can legalize the three-way compares of a few small functions.
    llc_flags=["-global-isel", "-global-isel-abort=0"],
    passes=[
        "amdgpu-prelegalizer-combiner",
        "localizer",
        "legalizer",
        "amdgpu-postlegalizer-combiner",
        "amdgpu-global-isel-divergence-lowering",
        "regbankselect",
        "amdgpu-regbank-combiner",
        "instruction-select",
    ],
)
