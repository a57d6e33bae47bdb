"""Reading RUN lines, and comparing MIR function by function."""

import re
import shlex

POISON_FLAG = re.compile(r"\b(?:nuw|nsw|exact|disjoint|nneg|samesign) ")


def run_lines(test: str) -> list[str]:
    lines = (line.strip() for line in re.findall(r"^\s*[#;]\s*RUN:(.*)$", test, re.M))
    return "\n".join(lines).replace("\\\n", " ").splitlines()


def llc_flags(run_line: str) -> list[str]:
    """The flags of `llc -run-pass=... %s` without its input and output; none for other lines."""
    try:
        words = [w for w in shlex.split(run_line.split("|")[0]) if w not in ("not", "--crash")]
    except ValueError:
        return []
    if words[:1] != ["llc"] or "%s" not in words:
        return []
    line = " ".join(words[1:])
    line = re.sub(r"(^| )(-o[ =]?\S+|2> ?\S+|> ?\S+|<|%s|--?filetype=null)(?= |$)", "", line)
    line = re.sub(r"(^| )--?(run-pass|mtriple|mcpu|mattr|march)[ =]", r"\1-\2=", line)
    return line.split() if "-run-pass=" in line and "%" not in line else []


def renumbered(function: str) -> str:
    """The function with its numbered virtual registers named by first appearance."""
    function = re.sub(r"^registers:.*\n(?:  .*\n)*", "", function, flags=re.M)
    head, _, body = function.partition("\nbody:")
    names: dict[str, str] = {}
    return re.sub(r"%\d+\b", lambda old: names.setdefault(old[0], f"%{len(names)}"), body + head)


def functions(mir: str, exact: bool) -> dict[str, str]:
    """Each function's text by name, less the parts that do not depend on the passes."""
    mir = re.sub(r"<0x[0-9a-f]+>", "<address>", mir)
    if 'triple = "amdgcn' in mir:
        mir = re.sub(r"^machineFunctionInfo:.*\n(?:  .*\n)*", "", mir, flags=re.M)
    documents = re.findall(r"^---\n(name:.*?)^\.\.\.$", mir, re.M | re.S)
    return {text.partition("\n")[0]: text if exact else renumbered(text) for text in documents}


def only_lacks_flags(expected: str, actual: str) -> bool:
    """Whether `actual` is `expected`, less some poison flags."""
    lines = zip(expected.splitlines(), actual.splitlines(), strict=False)
    return POISON_FLAG.sub("", expected) == POISON_FLAG.sub("", actual) and all(
        set(POISON_FLAG.findall(got)) <= set(POISON_FLAG.findall(want)) for want, got in lines
    )


def differing(expected: str, actual: str, exact: bool = False, legalizes: bool = False) -> set[str]:
    """The functions of `expected` that `actual` lacks or has otherwise.

    llc's legalizer keeps flags that no longer hold, so after that pass `actual` may have fewer.
    """
    found, agree = functions(actual, exact), only_lacks_flags if legalizes else str.__eq__
    wanted = functions(expected, exact).items()
    return {name for name, text in wanted if not agree(text, found.get(name, ""))}
