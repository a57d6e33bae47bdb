"""Random AArch64 functions in generic MIR, with memory, atomics, calls, branches and loops.

None makes poison or has undefined behaviour when soundness.c calls it, so whatever refines one must
do exactly the same.
"""

import random
from dataclasses import dataclass, field

MODULE = """\
  target triple = "aarch64-unknown-linux-gnu"
  @first = external dso_local global [24 x i8], align 8
  @second = external dso_local global [24 x i8], align 8
  @escaped = external dso_local global ptr
  @own = internal global [3 x i64] [i64 1, i64 2, i64 3]
  @alias = internal alias [3 x i64], ptr @own
  @table = internal constant [3 x i64] [i64 0, i64 255, i64 -1]
  declare i64 @visit(ptr, i64)
  declare i64 @revisit(ptr, i64)
"""
# Each of these points to 24 bytes. The arguments may point into each other and into the globals.
POINTERS = {
    "%p": "COPY $x0",
    "%q": "COPY $x1",
    "%slot0": "G_FRAME_INDEX %stack.0",
    "%slot1": "G_FRAME_INDEX %stack.1",
    **{f"%{name}": f"G_GLOBAL_VALUE @{name}" for name in ("first", "second", "own", "alias")},
}
INTEGERS = ["s8", "s16", "s32", "s64"]
ORDERINGS = {
    "load": ["monotonic", "acquire", "seq_cst"],
    "store": ["monotonic", "release", "seq_cst"],
    "load store": ["monotonic", "acquire", "release", "acq_rel", "seq_cst"],
}
# Words that can take each other's place.
LOGIC = ["G_ADD", "G_SUB", "G_AND", "G_OR", "G_XOR", "G_MUL"]
CLAMPS = ["G_SMIN", "G_SMAX", "G_UMIN", "G_UMAX", "G_UADDSAT", "G_SSUBSAT"]
SHIFTS = ["G_SHL", "G_LSHR", "G_ASHR"]
DIVISIONS = ["G_UDIV", "G_SDIV", "G_UREM", "G_SREM"]
COUNTS = ["G_CTLZ", "G_CTTZ", "G_CTPOP", "G_ABS", "G_FREEZE"]
EXTENSIONS = ["G_ZEXT", "G_SEXT"]
LOADS = ["G_ZEXTLOAD", "G_SEXTLOAD"]
UPDATES = [
    f"G_ATOMICRMW_{name}" for name in ("XCHG", "ADD", "SUB", "AND", "OR", "XOR", "MAX", "UMIN")
]
COMPARES = [f"intpred({name})" for name in ("eq", "ne", "ult", "ule", "ugt", "slt", "sle", "sge")]
FLOAT_COMPARES = [f"floatpred({name})" for name in ("oeq", "olt", "ole", "ult", "une", "uno")]
CALLEES = ["@visit", "@revisit"]
SIBLINGS = [LOGIC, CLAMPS, SHIFTS, DIVISIONS, COUNTS, EXTENSIONS, LOADS, UPDATES]
SIBLINGS += [COMPARES, FLOAT_COMPARES, CALLEES, ["G_MEMMOVE", "G_MEMCPY"]]
NUMBERS = [0, 1, 2, 3, 7, 8, 31, 127, -128, -2, -1]


@dataclass(frozen=True)
class Statement:
    """A few instructions that belong together, such as an access and its address."""

    kind: str
    text: str
    # The type of each register that it may read.
    visible: dict[str, str] = field(default_factory=dict)
    result: str | None = None
    is_conditional: bool = False


def document(name: str, statements: list[Statement]) -> str:
    lines = [line for statement in statements for line in statement.text.splitlines()]
    body = "".join(f"{'  ' if line.startswith('bb.') else '    '}{line}\n" for line in lines)
    slots = "".join(f"  - {{ id: {index}, size: 24, alignment: 8 }}\n" for index in range(2))
    return (
        f"---\nname: {name}\ntracksRegLiveness: true\n"
        f"frameInfo: {{ adjustsStack: true, hasCalls: true }}\nstack:\n{slots}body: |\n{body}...\n"
    )


def module(functions: dict[str, list[Statement]]) -> str:
    signature = "(ptr %p, ptr %q, i64 %a, i64 %b) { unreachable }"
    definitions = "".join(f"  define i64 @{name}{signature}\n" for name in functions)
    documents = "".join(document(name, statements) for name, statements in functions.items())
    return f"--- |\n{MODULE}{definitions}...\n{documents}"


class Writer:
    def __init__(self, chance: random.Random) -> None:
        self.random = chance
        self.statements: list[Statement] = []
        self.visible = {"%a": "s64", "%b": "s64"}
        self.registers = self.block = self.last_block = self.depth = 0
        # Few types and pointers, so that statements often use each other's values and memory.
        self.types = chance.sample(INTEGERS, 2)
        self.pointers = chance.sample(list(POINTERS), chance.randint(2, 3))
        self.kinds = [self.arithmetic, self.load, self.store]
        rarer = [self.atomic, self.call, self.escape, self.fill, self.select, self.lanes]
        self.kinds += chance.sample([*rarer, self.atomic, self.call, self.branch, self.loop], 3)

    def function(self) -> list[Statement]:
        entry = ["bb.0:", "liveins: $x0, $x1, $x2, $x3"]
        entry += ["%a:_(s64) = COPY $x2", "%b:_(s64) = COPY $x3"]
        entry += [f"{name}:_(p0) = {POINTERS[name]}" for name in self.pointers]
        self.add("control", "\n".join(entry))
        self.visible |= dict.fromkeys(self.pointers, "p0")
        for pointer in self.pointers:
            # A slot holds nothing at first, and soundness.c cannot reset the module's own global.
            if pointer.startswith(("%slot", "%own", "%alias")):
                for offset in (0, 8, 16):
                    setup, address = self.offset(pointer, offset)
                    value = self.random.choice(["%a", "%b"])
                    self.add("store", f"{setup}G_STORE {value}, {address} :: (store (s64))")
        self.sequence(self.random.randint(3, 8))
        result = self.value("s64")
        for _ in range(2):
            result = self.define("value", "s64", f"G_ADD {result}, {self.value('s64')}")
        self.add("return", f"$x0 = COPY {result}\nRET_ReallyLR implicit $x0")
        return self.statements

    def sequence(self, count: int) -> None:
        for _ in range(count):
            self.random.choice(self.kinds)()

    def fresh(self) -> str:
        self.registers += 1
        return f"%v{self.registers}"

    def add(self, kind: str, text: str, result: str | None = None) -> None:
        self.statements.append(Statement(kind, text, dict(self.visible), result, self.depth > 0))

    def define(self, kind: str, ty: str, operation: str, setup: str = "") -> str:
        name = self.fresh()
        self.add(kind, f"{setup}{name}:_({ty}) = {operation}", name)
        self.visible[name] = ty
        return name

    def constant(self, ty: str, number: int) -> tuple[str, str]:
        """The line that defines the constant, and its register."""
        name = self.fresh()
        return f"{name}:_({ty}) = G_CONSTANT i{ty[1:]} {number}\n", name

    def value(self, ty: str) -> str:
        """Picks a value, usually a recent one, and casts it if its type is wrong."""
        if self.random.random() < 0.15:
            return self.define("value", ty, f"G_CONSTANT i{ty[1:]} {self.random.choice(NUMBERS)}")
        name = self.random.choice([n for n, t in self.visible.items() if t in INTEGERS][-4:])
        growth = int(ty[1:]) - int(self.visible[name][1:])
        cast = self.random.choice(EXTENSIONS) if growth > 0 else "G_TRUNC"
        return self.define("value", ty, f"{cast} {name}") if growth else name

    def offset(self, pointer: str, bytes_on: int) -> tuple[str, str]:
        (setup, distance), name = self.constant("s64", bytes_on), self.fresh()
        return f"{setup}{name}:_(p0) = G_PTR_ADD {pointer}, {distance}\n", name

    def address(self, align: int = 1) -> tuple[str, str]:
        """The lines that compute an address of eight accessible bytes, and its register."""
        pointer = self.random.choice(self.pointers)
        if align > 1 or self.random.random() < 0.85:
            return self.offset(pointer, self.random.choice([0, 0, 1, 4, 8, 16]) // align * align)
        value, (setup, mask) = self.value("s64"), self.constant("s64", 7)
        index, name = self.fresh(), self.fresh()
        setup += f"{index}:_(s64) = G_AND {value}, {mask}\n"
        return f"{setup}{name}:_(p0) = G_PTR_ADD {pointer}, {index}\n", name

    def arithmetic(self) -> None:
        ty, choice = self.random.choice(self.types), self.random.choice
        left = self.value(ty)
        family = choice([LOGIC, LOGIC, LOGIC, CLAMPS, SHIFTS, DIVISIONS, COUNTS])
        if family in (SHIFTS, DIVISIONS):
            setup, right = self.constant(ty, choice([1, 2, 3, 7]))
            self.define("value", ty, f"{choice(family)} {left}, {right}", setup)
        else:
            operands = left if family == COUNTS else f"{left}, {self.value(ty)}"
            self.define("value", ty, f"{choice(family)} {operands}")

    def condition(self) -> str:
        ty = self.random.choice(self.types)
        is_float = ty in ("s32", "s64") and self.random.random() < 0.2
        compare, predicates = ("G_FCMP", FLOAT_COMPARES) if is_float else ("G_ICMP", COMPARES)
        operands = f"{self.random.choice(predicates)}, {self.value(ty)}, {self.value(ty)}"
        return self.define("value", "s1", f"{compare} {operands}")

    def select(self) -> None:
        ty = self.random.choice(self.types)
        self.define("value", ty, f"G_SELECT {self.condition()}, {self.value(ty)}, {self.value(ty)}")

    def lanes(self) -> None:
        ty, count = self.random.choice([("<2 x s32>", 2), ("<4 x s16>", 4)])
        left, right = (self.define("value", ty, f"G_BITCAST {self.value('s64')}") for _ in range(2))
        mask = ", ".join(str(self.random.randrange(2 * count)) for _ in range(count))
        mixed = self.define("value", ty, f"G_SHUFFLE_VECTOR {left}, {right}, shufflemask({mask})")
        total = self.define("value", ty, f"{self.random.choice(LOGIC)} {mixed}, {left}")
        setup, index = self.constant("s64", self.random.randrange(count))
        self.define("value", f"s{64 // count}", f"G_EXTRACT_VECTOR_ELT {total}, {index}", setup)

    def plain_access(self, direction: str, ty: str) -> str:
        volatile = "volatile " if self.random.random() < 0.1 else ""
        return f":: ({volatile}{direction} ({ty}), align 1)"

    def load(self) -> None:
        ty, (setup, address) = self.random.choice(self.types), self.address()
        if self.random.random() < 0.1:
            table = self.fresh()
            setup, address = self.offset(table, self.random.choice([0, 8, 9, 16]))
            setup = f"{table}:_(p0) = G_GLOBAL_VALUE @table\n{setup}"
        extends = ty != "s64" and self.random.random() < 0.3
        opcode, wide = (self.random.choice(LOADS), "s64") if extends else ("G_LOAD", ty)
        self.define("load", wide, f"{opcode} {address} {self.plain_access('load', ty)}", setup)

    def store(self) -> None:
        ty = self.random.choice(self.types)
        value, (setup, address) = self.value(ty), self.address()
        self.add("store", f"{setup}G_STORE {value}, {address} {self.plain_access('store', ty)}")

    def fill(self) -> None:
        (setup, to), (more, source) = self.address(), self.address()
        count, length = self.constant("s64", self.random.choice([0, 1, 3, 8]))
        operation = f"G_MEMMOVE {to}, {source}, {length}, 0 :: (store (s8)), (load (s8))"
        if self.random.random() < 0.5:
            more, operation = "", f"G_MEMSET {to}, {self.value('s8')}, {length}, 0 :: (store (s8))"
        self.add("store", setup + more + count + operation)

    def atomic(self) -> None:
        ty, direction = self.random.choice(self.types), self.random.choice(list(ORDERINGS))
        value, (setup, address) = self.value(ty), self.address(align=8)
        access = f"{direction} {self.random.choice(ORDERINGS[direction])}"
        if direction == "store":
            self.add("atomic", f"{setup}G_STORE {value}, {address} :: ({access} ({ty}))")
            return
        operation = f"{self.random.choice(UPDATES)} {address}, {value}"
        if direction == "load":
            operation = f"G_LOAD {address}"
        elif self.random.random() < 0.3:
            operation = f"G_ATOMIC_CMPXCHG {address}, {value}, {self.value(ty)}"
            access += " monotonic"
        self.define("atomic", ty, f"{operation} :: ({access} ({ty}))", setup)

    def escape(self) -> None:
        """The callees read and write through the pointer that is stored here."""
        holder, pointer = self.fresh(), self.random.choice(self.pointers)
        store = f"G_STORE {pointer}, {holder} :: (store (p0))"
        self.add("store", f"{holder}:_(p0) = G_GLOBAL_VALUE @escaped\n{store}")
        self.call()

    def call(self) -> None:
        value, (setup, address), name = self.value("s64"), self.address(), self.fresh()
        stack = "0, 0, implicit-def $sp, implicit $sp"
        lines = [
            f"{setup}ADJCALLSTACKDOWN {stack}",
            f"$x0 = COPY {address}",
            f"$x1 = COPY {value}",
            f"BL {self.random.choice(CALLEES)}, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, "
            "implicit $x0, implicit $x1, implicit-def $x0",
            f"ADJCALLSTACKUP {stack}",
            f"{name}:_(s64) = COPY $x0",
        ]
        self.add("call", "\n".join(lines), name)
        self.visible[name] = "s64"

    def start(self, block: int) -> None:
        self.add("control", f"bb.{block}:")
        self.block = block

    def new_blocks(self, count: int) -> range:
        self.last_block += count
        return range(self.last_block - count + 1, self.last_block + 1)

    def branch(self) -> None:
        if self.depth > 1:
            return
        ty, condition = self.random.choice(self.types), self.condition()
        *sides, join = self.new_blocks(3)
        self.add("branch", f"G_BRCOND {condition}, %bb.{sides[0]}\nG_BR %bb.{sides[1]}")
        dominating, inputs = self.visible, []
        self.depth += 1
        for side in sides:
            self.visible = dict(dominating)
            self.start(side)
            self.sequence(self.random.randint(0, 2))
            inputs.append(f"{self.value(ty)}, %bb.{self.block}")
            self.add("control", f"G_BR %bb.{join}")
        self.visible = dominating
        self.depth -= 1
        self.start(join)
        self.define("phi", ty, f"G_PHI {', '.join(inputs)}")

    def loop(self) -> None:
        """A loop of one to four iterations, with one loop-carried value."""
        if self.depth > 0:
            return
        ty, (setup, mask) = self.random.choice(self.types), self.constant("s64", 3)
        last = self.define("value", "s64", f"G_AND {self.value('s64')}, {mask}", setup)
        first, initial = self.define("value", "s64", "G_CONSTANT i64 0"), self.value(ty)
        (header, after), entry = self.new_blocks(2), self.block
        self.add("control", f"G_BR %bb.{header}")
        self.start(header)
        phis, outer = len(self.statements), dict(self.visible)
        count, carried = self.fresh(), self.fresh()
        self.visible |= {count: "s64", carried: ty}
        self.depth += 1
        self.sequence(self.random.randint(1, 3))
        value, (setup, one) = self.value(ty), self.constant("s64", 1)
        following = self.define("value", "s64", f"G_ADD {count}, {one}", setup)
        again = self.define("value", "s1", f"G_ICMP intpred(ult), {count}, {last}")
        self.add("branch", f"G_BRCOND {again}, %bb.{header}\nG_BR %bb.{after}")
        self.depth -= 1
        for name, start, end in [(count, first, following), (carried, initial, value)]:
            inputs = f"{start}, %bb.{entry}, {end}, %bb.{self.block}"
            text = f"{name}:_({self.visible[name]}) = G_PHI {inputs}"
            self.statements.insert(phis, Statement("phi", text, outer, name))
        self.start(after)
