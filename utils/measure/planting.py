"""Plants one change in a generated function. The result is valid MIR, but may be wrong."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from functions import NUMBERS, ORDERINGS, SIBLINGS, Statement, Writer

REGISTER = r"%(?!bb\.|stack\.)\w+"
EFFECTS = ("load", "store", "atomic", "call")
MOVABLE = ("value", *EFFECTS)
FLAGS = {
    "G_ADD|G_SUB|G_MUL|G_SHL|G_TRUNC": ["nuw", "nsw"],
    "G_LSHR|G_ASHR|G_UDIV|G_SDIV": ["exact"],
    "G_OR": ["disjoint"],
    "G_ZEXT": ["nneg"],
    "G_PTR_ADD": ["nuw"],
}


@dataclass(frozen=True)
class Pair:
    before: list[Statement]
    after: list[Statement]
    change: str
    # The kind of the statement that was changed.
    subject: str
    # Whether the change is wrong in a way that only another thread or a device could see.
    weakens_access: bool


class Planter:
    """Each method gives the replacement for the statements from `at` on, or `None`."""

    def __init__(self, chance: random.Random, statements: list[Statement], at: int) -> None:
        self.random, self.old, self.rest = chance, statements[at], statements[at + 1 :]

    def edited(self, text: str) -> list[Statement] | None:
        return [replace(self.old, text=text), *self.rest] if text != self.old.text else None

    def substitute(self, regex: str, new: Callable[[str], str]) -> list[Statement] | None:
        text = self.old.text
        if not (matches := list(re.finditer(regex, text))):
            return None
        found = self.random.choice(matches)
        return self.edited(text[: found.start()] + new(found[0]) + text[found.end() :])

    def opcode(self) -> list[Statement] | None:
        families = {word: family for family in SIBLINGS for word in family}
        words = "|".join(map(re.escape, families))
        return self.substitute(rf"({words})(?=[ ,])", lambda old: self.random.choice(families[old]))

    def operand(self) -> list[Statement] | None:
        visible = self.old.visible

        def peer(old: str) -> str:
            peers = [name for name, ty in visible.items() if ty == visible.get(old)]
            return self.random.choice(peers or [old])

        return self.substitute(rf"(?<= ){REGISTER}", peer)

    def commute(self) -> list[Statement] | None:
        def swapped(old: str) -> str:
            left, right = old.split(", ")
            types = self.old.visible
            return f"{right}, {left}" if left in types and types[left] == types.get(right) else old

        return self.substitute(rf"{REGISTER}, {REGISTER}(?=$| ::|, shuffle)", swapped)

    def constant(self) -> list[Statement] | None:
        # Keep offsets within the objects and atomics aligned, or every mutant would fault under
        # qemu.
        offsets = [0, 8, 16] if self.old.kind in ("atomic", "call") else [0, 1, 2, 4, 8]
        is_offset = self.old.kind != "value" or "EXTRACT" in self.old.text
        numbers = offsets if is_offset else NUMBERS
        regex = r"(?:(?<=i8 )|(?<=i\d\d ))-?\d+|(?<=mask\()\d"
        is_mask = "shufflemask" in self.old.text
        return self.substitute(
            regex, lambda _: str(self.random.choice([0, 3] if is_mask else numbers))
        )

    def flag(self) -> list[Statement] | None:
        opcodes, flags = self.random.choice(list(FLAGS.items()))
        return self.substitute(
            rf"\b({opcodes})\b", lambda old: f"{self.random.choice(flags)} {old}"
        )

    def size(self) -> list[Statement] | None:
        """A store writes fewer bytes, or an extending load reads more or fewer."""
        if not re.search("G_STORE|EXTLOAD", self.old.text):
            return None
        regex = r"(?<=\(s)(16|32|64)(?=\), align 1)"
        sizes = ["8", "16", "32"] if "EXTLOAD" in self.old.text else ["8"]
        return self.substitute(regex, lambda _: self.random.choice(sizes))

    def weaken(self) -> list[Statement] | None:
        if self.old.kind == "atomic":
            return self.substitute("acquire|release|acq_rel|seq_cst", lambda _: "monotonic")
        return self.substitute("volatile ", lambda _: "")

    def strengthen(self) -> list[Statement] | None:
        orderings = "|".join(ORDERINGS["load store"])
        return self.substitute(f"(?:(?<=load )|(?<=store ))({orderings})", lambda _: "seq_cst")

    def erase(self) -> list[Statement] | None:
        """A result becomes another value, as when a store is forwarded or two loads are merged."""
        if self.old.kind not in MOVABLE:
            return None
        if self.old.result is None:
            return self.rest
        definition = self.old.text.splitlines()[-1].split(" = ")[0]
        peers = [name for name, ty in self.old.visible.items() if definition.endswith(f"({ty})")]
        return (
            self.edited(f"{definition} = COPY {self.random.choice(peers[-3:])}") if peers else None
        )

    def span(self, may_read: bool) -> int:
        """How many statements to move past. All are in this block."""
        for count, statement in enumerate(self.rest):
            reads = self.old.result in re.findall(REGISTER, statement.text)
            if statement.kind not in MOVABLE or reads and not may_read:
                return count
            if statement.kind in EFFECTS and self.random.random() < 0.6:
                return count + 1
        return 0

    def sink(self) -> list[Statement] | None:
        if self.old.kind not in EFFECTS or not (count := self.span(may_read=False)):
            return None
        return [*self.rest[:count], self.old, *self.rest[count:]]

    def repeat(self) -> list[Statement] | None:
        if self.old.kind not in EFFECTS:
            return None
        defined = re.findall(rf"^({REGISTER}):", self.old.text, re.M)
        text = re.sub(REGISTER, lambda old: old[0] + "x" * (old[0] in defined), self.old.text)
        count = self.span(may_read=True)
        return [self.old, *self.rest[:count], replace(self.old, text=text), *self.rest[count:]]

    def retarget(self) -> list[Statement] | None:
        return self.edited(re.sub(r"(%bb\.\d+)(\nG_BR )(%bb\.\d+)", r"\3\2\1", self.old.text))


CHANGES = [
    *(Planter.opcode, Planter.operand, Planter.commute, Planter.constant, Planter.flag),
    *(Planter.size, Planter.weaken, Planter.strengthen, Planter.retarget),
    *(Planter.erase, Planter.sink, Planter.sink, Planter.repeat),
]


def pair(seed: int) -> Pair:
    chance = random.Random(seed)
    before = Writer(chance).function()
    kinds = sorted({statement.kind for statement in before} - {"control"})
    while True:
        kind, change = chance.choice(kinds), chance.choice(CHANGES)
        at = chance.choice([at for at, statement in enumerate(before) if statement.kind == kind])
        if (rest := change(Planter(chance, before, at))) is not None:
            old = before[at]
            is_shared = not old.is_conditional and not re.search("%slot|@table", old.text)
            weakens = change == Planter.weaken and is_shared
            return Pair(before, before[:at] + rest, change.__name__, kind, weakens)
