"""The semantics of machine instructions beside qemu, on the inputs of `rprove samples`."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from processes import LLC, must

Sample = dict[str, Any]

DRIVER = Path(__file__).with_suffix(".c")
SLOT = 64
RECORD = 9 * SLOT + 4
# The last two slots of a record.
FLAGS, BRANCHES = 6, 7
EXPONENT_BITS = {16: 5, 32: 8, 64: 11}


@dataclass(frozen=True)
class Machine:
    features: str
    cpu: str
    pointer: str
    word: str
    # For a pattern of register classes: how to load and store one, and the unit of their offset.
    moves: dict[str, tuple[str, str, int]]
    constant: str
    jump: str
    leave: str
    read_flags: str = ""
    write_flags: str = ""


def riscv(cpu: str, load: str, store: str) -> Machine:
    return Machine(
        features="+m,+a,+f,+d,+zfh,+zba,+zbb,+zbs,+zbkb",
        cpu=f"{cpu},Zfh=true,zbkb=true",
        pointer="%p:gpr = COPY $x10",
        word="gpr",
        moves={
            "gpr.*": (load, store, 1),
            "fpr16": ("FLH", "FSH", 1),
            "fpr32": ("FLW", "FSW", 1),
            "fpr64": ("FLD", "FSD", 1),
        },
        constant="ADDI $x0, 1",
        jump="PseudoBR",
        leave="PseudoRET",
    )


# With the extensions that qemu 7.2 has.
MACHINES = {
    "aarch64": Machine(
        features="+fullfp16,+lse,+rcpc,+dotprod,+i8mm,+sha3",
        cpu="max",
        pointer="%p:gpr64common = COPY $x0",
        word="gpr64",
        moves={
            "gpr32.*": ("LDRWui", "STRWui", 4),
            "gpr64.*": ("LDRXui", "STRXui", 8),
            "fpr8": ("LDRBui", "STRBui", 1),
            "fpr16": ("LDRHui", "STRHui", 2),
            "fpr32": ("LDRSui", "STRSui", 4),
            "fpr64": ("LDRDui", "STRDui", 8),
            "fpr128.*": ("LDRQui", "STRQui", 16),
            "qq": ("LD1Twov16b", "", 0),
            "qqq": ("LD1Threev16b", "", 0),
            "qqqq": ("LD1Fourv16b", "", 0),
        },
        constant="MOVZXi 1, 0",
        jump="B",
        leave="RET_ReallyLR",
        read_flags="MRS 55824, implicit-def dead $nzcv, implicit $nzcv",
        write_flags="MSR 55824, %flags, implicit-def $nzcv",
    ),
    "riscv64": riscv("rv64", "LD", "SD"),
    "riscv32": riscv("rv32", "LW", "SW"),
}


def move(machine: Machine, register: str, slot: int, is_load: bool) -> list[str]:
    """Loads or stores a register, which is given with its class."""
    name, class_name = register.split(":")
    load, store, unit = next(v for k, v in machine.moves.items() if re.fullmatch(k, class_name))
    # No load or store can have the stack pointer for its value.
    register = f"{name}:{re.sub('sp$', 'common', class_name)}"
    if not unit:
        address = f"%at{slot}:gpr64common = ADDXri %p, {slot * SLOT}, 0"
        return [address, f"{register} = {load} %at{slot}"]
    place = f"%p, {slot * SLOT // unit}"
    return [f"{register} = {load} {place}" if is_load else f"{store} {name}, {place}"]


def function(machine: Machine, number: int, sample: Sample) -> str:
    """Loads the operands from their slots, runs the instruction, and stores its results."""
    registers = {slot: text for slot, text in enumerate(sample["operands"]) if ":" in text}
    results = [slot for slot in registers if str(slot) in sample["outputs"]]
    lines = [machine.pointer]
    for slot in registers.keys() - results:
        lines += move(machine, registers[slot], slot, is_load=True)
    if "implicit $nzcv" in sample["implicit"]:
        lines += [*move(machine, f"%flags:{machine.word}", FLAGS, True), machine.write_flags]
    defined = [re.sub("sp$", "common", registers[slot]) for slot in results]
    operands = [text.split(":")[0] for text in sample["operands"][len(results) :]]
    operands += sample["implicit"]
    lines += [
        f"{', '.join(defined)}{' = ' * bool(defined)}{sample['opcode']} {', '.join(operands)}"
    ]
    if "flags" in sample["outputs"]:
        lines += [f"%left:{machine.word} = {machine.read_flags}"]
        lines += move(machine, f"%left:{machine.word}", FLAGS, is_load=False)
    for slot in results:
        lines += move(machine, registers[slot], slot, is_load=False)
    if "branches" in sample["outputs"]:
        lines += [f"{machine.jump} %bb.2", "bb.1:", f"%one:{machine.word} = {machine.constant}"]
        lines += [*move(machine, f"%one:{machine.word}", BRANCHES, False), "bb.2:"]
    body = "".join(f"  {'' if line.endswith(':') else '  '}{line}\n" for line in lines)
    live = machine.pointer.split()[-1]
    header = f"name: f{number}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: {live}\n"
    return f"---\n{header}{body}    {machine.leave}\n...\n"


def start(name: str) -> int:
    """Where an input or output lies in a record."""
    slots = {"memory": -1, "flags": FLAGS, "branches": BRANCHES}
    return SLOT * (1 + (slots[name] if name in slots else int(name)))


def record(number: int, sample: Sample) -> bytes:
    data = bytearray(RECORD)
    for name, value in sample["inputs"].items():
        data[start(name) : start(name) + SLOT] = int(value, 16).to_bytes(SLOT, "little")
    data[-4:] = number.to_bytes(4, "little")
    return bytes(data)


def is_right(expected: str, width: int, bits: int) -> bool:
    if expected == "nan":
        infinity = (1 << EXPONENT_BITS[width]) - 1 << width - 1 - EXPONENT_BITS[width]
        return bits % (1 << width - 1) > infinity
    return expected == "any" or int(expected, 16) == bits


def fault(sample: Sample, data: bytes) -> str | None:
    for name, (width, *lanes) in sample["outputs"].items():
        whole = int.from_bytes(data[start(name) : start(name) + SLOT], "little")
        for index, expected in enumerate(lanes):
            if not is_right(expected, width, bits := (whole >> index * width) % (1 << width)):
                return f"lane {index} of {name} is {bits:#x}, not {expected}"
    return None


def is_misrun(sample: Sample) -> bool:
    """qemu 7.2 lets CTZW count on past a low word of zeros, where the ISA stops at 32."""
    return bool(sample["opcode"] == "CTZW" and int(sample["inputs"]["1"], 16) % 2**32 == 0)


def build(target: str, functions: list[str], folder: Path) -> Path:
    machine, triple = MACHINES[target], f"{target}-linux-gnu"
    mir, table, code, program = (folder / name for name in ("f.mir", "table.c", "f.o", "program"))
    mir.write_text("".join(functions))
    names = ", ".join(f"f{number}" for number in range(len(functions)))
    declared = names.replace(",", "(void *),") + "(void *)"
    table.write_text(f"void {declared};\nvoid (*const functions[])(void *) = {{{names}}};\n")
    flags = ["-O0", "-global-isel=0", "-start-before=finalize-isel", "-filetype=obj"]
    must([LLC, f"-mtriple={triple}", f"-mattr={machine.features}", *flags, mir, "-o", code])
    flags = ["-O1", "-nostdlib", "-static", "-fuse-ld=lld", "-Wl,--no-relax"]
    flags += ["-Wl,--section-start=.record=0x10000000"]
    must(["clang-22", f"--target={triple}", *flags, DRIVER, table, code, "-o", program])
    return program


def check(target: str, arguments: argparse.Namespace) -> int:
    """Returns the number of opcodes that differ."""
    machine = MACHINES[target]
    options = [f"-mtriple={target}", f"-mattr={machine.features}", f"-seed={arguments.seed}"]
    options += [f"-forms={arguments.forms}", f"-count={arguments.count}"]
    printed = must([arguments.bin / "rprove", "samples", *options]).stdout
    samples = [json.loads(line) for line in printed.splitlines()]
    if failed := [sample["opcode"] for sample in samples if "outputs" not in sample]:
        sys.exit(f"{target}: the entry for {failed[0]} gives no result")
    samples = [sample for sample in samples if not is_misrun(sample)]
    numbers: dict[str, int] = {}
    functions: list[str] = []
    records = []
    for sample in samples:
        form = f"{sample['opcode']} {sample['operands']}"
        if form not in numbers:
            numbers[form] = len(functions)
            functions.append(function(machine, numbers[form], sample))
        records.append(record(numbers[form], sample))
    with tempfile.TemporaryDirectory() as folder:
        program = build(target, functions, Path(folder))
        command = [f"qemu-{target}", "-cpu", machine.cpu, str(program)]
        left = subprocess.run(command, input=b"".join(records), capture_output=True).stdout
    if (done := len(left) // RECORD) < len(samples):
        sys.exit(f"{target}: qemu stopped at {samples[done]}")
    faults = defaultdict(list)
    for index, sample in enumerate(samples):
        if found := fault(sample, left[index * RECORD : (index + 1) * RECORD]):
            faults[sample["opcode"]].append(f"{sample['operands']} {sample['inputs']}: {found}")
    for opcode, found_faults in faults.items():
        print(f"{target}: {opcode} {found_faults[0]}")
    opcodes = len({sample["opcode"] for sample in samples})
    print(f"{target}: {opcodes} opcodes, {len(samples)} samples, {len(faults)} opcodes differ")
    return len(faults)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", choices=MACHINES, action="append", help="default: each")
    parser.add_argument("--forms", type=int, default=16, help="sets of immediates for an opcode")
    parser.add_argument("--count", type=int, default=256, help="inputs for an opcode")
    parser.add_argument("--seed", type=int, default=0)


def main(arguments: argparse.Namespace) -> None:
    if sum(check(target, arguments) for target in arguments.target or MACHINES):
        sys.exit("the semantics differ from the machine")
