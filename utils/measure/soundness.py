"""rprove's proofs beside qemu: pairs with one planted change, compiled by llc and run."""

import argparse
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import functions
import planting
from planting import Pair
from processes import LLC, must, run
from stages import AARCH64

BATCH = 250
KEPT = Path("target/soundness")
DRIVER = Path(__file__).with_suffix(".c")
# At -O0, so that llc changes the code as little as possible before it runs.
LLC_FLAGS = ["-O0", "-global-isel", "-global-isel-abort=1", "-mattr=+lse"]
LLC_FLAGS += ["-start-before=legalizer", "-filetype=obj"]


def write_sides(pairs: dict[int, Pair], folder: Path, names: tuple[str, str]) -> list[Path]:
    paths = [folder / "before.mir", folder / "after.mir"]
    for side, (path, name) in enumerate(zip(paths, names, strict=True)):
        bodies = {f"{name}{seed}": (p.before, p.after)[side] for seed, p in pairs.items()}
        path.write_text(functions.module(bodies))
    return paths


def verdicts(rprove: Path, pairs: dict[int, Pair], folder: Path, effort: int) -> list[str]:
    files = write_sides(pairs, folder, ("f", "f"))
    result = run([rprove, "pair", f"-effort={effort}", "-samples=16", *files])
    found = dict(re.findall(r"^f(\d+): (proved|refuted|tested|unknown)", result.stdout, re.M))
    if len(found) != len(pairs):
        sys.exit(
            f"rprove failed after {len(found)} of the seeds from {min(pairs)}: {result.stderr}"
        )
    return [found[str(seed)] for seed in pairs]


def outcomes(pairs: dict[int, Pair], folder: Path) -> list[str]:
    objects = []
    for source in write_sides(pairs, folder, ("before", "after")):
        objects.append(source.with_suffix(".o"))
        must([LLC, *LLC_FLAGS, source, "-o", objects[-1]])
    names = [f"before{seed}, after{seed}" for seed in pairs]
    rows = ", ".join(f"{{{both}}}" for both in names)
    table = f"Function {', '.join(names)};\nstatic Function *pairs[][2] = {{{rows}}};\n"
    (folder / "pairs.h").write_text(table)
    program = folder / "a.out"
    link = ["-fuse-ld=lld", "-static", f"-I{folder}"]
    must([*AARCH64.clang(), *link, DRIVER, *objects, "-o", program])
    return must(["qemu-aarch64", program]).stdout.split()


def judge(seeds: range, arguments: argparse.Namespace) -> list[tuple[int, Pair, str, str]]:
    """Each seed with its pair, rprove's verdict and what qemu shows."""
    pairs = {seed: planting.pair(seed) for seed in seeds}
    with tempfile.TemporaryDirectory() as name:
        judged = verdicts(arguments.bin / "rprove", pairs, Path(name), arguments.effort)
        # Refuted pairs are run too, to measure how many real differences the runs detect.
        return list(zip(seeds, pairs.values(), judged, outcomes(pairs, Path(name)), strict=True))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0, help="of the first pair")
    parser.add_argument("--effort", type=int, default=1000, help="rprove's limit for one pair")


def main(arguments: argparse.Namespace) -> None:
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    counts: Counter[tuple[str, str]] = Counter()
    subjects: Counter[tuple[str, bool]] = Counter()
    faults = 0
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda batch: judge(batch, arguments), batches)
        for seed, pair, verdict, outcome in chain.from_iterable(results):
            outcome = "differs" if pair.weakens_access and outcome == "same" else outcome
            counts[verdict, outcome] += 1
            subjects[pair.subject, verdict == "proved"] += 1
            if outcome == "broken" or (verdict, outcome) == ("proved", "differs"):
                faults += 1
                folder = KEPT / str(seed)
                folder.mkdir(parents=True, exist_ok=True)
                write_sides({seed: pair}, folder, ("f", "f"))
                print(
                    f"{folder}: {verdict}, but {outcome} ({pair.change}, {pair.subject})",
                    flush=True,
                )
    print(f"{'verdict':12}{'same':>8}{'differs':>8}")
    for verdict in ("proved", "refuted", "tested", "unknown"):
        print(f"{verdict:12}{counts[verdict, 'same']:8}{counts[verdict, 'differs']:8}")
    print(f"\n{'changed':12}{'pairs':>8}{'proved':>8}")
    for subject in sorted({subject for subject, _ in subjects}):
        proved = subjects[subject, True]
        print(f"{subject:12}{proved + subjects[subject, False]:8}{proved:8}")
    if faults:
        raise SystemExit(f"{faults} pairs fail the check")
