"""Times recovery_plan beside crm_simulate on new inputs, and prints Markdown tables."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from gen_dialects import as_cluster_conf, as_heartbeat

SHAPES = ("plain", "groups", "tight")
SMALL, TENTH, LARGE = (3, 10), (32, 100), (32, 1000)
Words = tuple[object, ...]


@dataclass
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.1f} ms, {self.mebibytes:.1f} MiB"


def measure(*words: object) -> Cost:
    """The median CPU time of as many runs as fit in a second, and the peak memory of the first."""
    command = [str(word) for word in words]
    # Through time(1), since a child of this interpreter starts with the interpreter's peak memory.
    first = subprocess.run(["time", "-f", "%U %S %M", *command], capture_output=True, check=False)
    if first.returncode != 0 and not ("rehearse" in command and first.returncode == 1 and first.stdout):
        sys.exit(f"{' '.join(command)}: {first.stderr.decode()}")
    user, system, kibibytes = map(float, first.stderr.splitlines()[-1].split())
    times = [user + system] if user + system > 1 else []
    while sum(times) < 1 and len(times) < 21:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        times.append(usage.ru_utime + usage.ru_stime)
    return Cost(statistics.median(times), kibibytes / 1024)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, *cells: str) -> None:
    print(f"\n### {title}\n")
    row(*cells)
    row(*["---"] * len(cells))


def at_least(ratio: float, target: float, what: str) -> str:
    return f"{ratio:.1f}x {what} (target {target}x: {'met' if ratio >= target else 'MISSED'})"


def at_most(ratio: float, target: float, what: str) -> str:
    return f"{ratio:.1f}x {what} (limit {target}x: {'met' if ratio <= target else 'MISSED'})"


class Bench:
    def __init__(self, program: str, seed: int, folder: Path) -> None:
        self.program, self.seed, self.folder = program, seed, folder

    def cib(self, shape: str, size: tuple[int, int]) -> Path:
        path = self.folder / f"{shape}-{size[0]}-{size[1]}.xml"
        if not path.exists():
            path.write_bytes(subprocess.check_output(
                [sys.executable, str(Path(__file__).with_name("gen_cib.py")), f"--shape={shape}", f"--nodes={size[0]}",
                 f"--resources={size[1]}", f"--seed={self.seed}"]))
        return path

    def targets(self) -> None:
        heading("Against the targets", "Case", "recovery_plan", "Compared with", "Result")
        for shape in SHAPES:
            large, small = self.cib(shape, LARGE), self.cib(shape, SMALL)
            ours, theirs = measure(self.program, "plan", large), measure("crm_simulate", "-x", large, "-R")
            row(f"`plan`, {shape}, 32 x 1,000", ours, f"crm_simulate: {theirs}",
                at_least(theirs.seconds / ours.seconds, 50, "less CPU") + "; " + at_least(theirs.mebibytes / ours.mebibytes, 8, "less memory"))
            tree = measure("xmllint", "--noout", large)
            row("the same", ours, f"xmllint --noout: {tree}", at_least(tree.seconds / ours.seconds, 1, "faster"))
            tenth = measure(self.program, "plan", self.cib(shape, TENTH))
            row("the same", ours, f"a tenth of the resources: {tenth}",
                at_most(ours.seconds / tenth.seconds, 15, "the time") + "; " + at_most(ours.mebibytes / tenth.mebibytes, 15, "the memory"))
            ours = measure(self.program, "rehearse", large)
            row(f"`rehearse`, {shape}, 32 x 1,000", ours, f"one crm_simulate: {theirs}", at_least(theirs.seconds / ours.seconds, 1, "faster"))
            ours, theirs = measure(self.program, "plan", small), measure("crm_simulate", "-x", small, "-R")
            row(f"`plan`, {shape}, 3 x 10", ours, f"crm_simulate: {theirs}", at_least(theirs.seconds / ours.seconds, 5, "faster"))

    def inputs(self, size: tuple[int, int]) -> list[tuple[Words, str]]:
        """For each dialect: the arguments that name its files, and a resource."""
        old, conf, status = (self.folder / name for name in ("heartbeat.xml", "cluster.conf", "clustat.xml"))
        old.write_text(as_heartbeat(*size, random.Random(self.seed)))
        for path, text in zip((conf, status), as_cluster_conf(*size, random.Random(self.seed))):
            path.write_text(text)
        return [((self.cib("groups", size),), "g0000"), ((old,), "r0000"), ((conf, "--status", status), "r0000")]

    def commands(self, size: tuple[int, int]) -> None:
        heading(f"Every command, {size[0]} nodes and {size[1]:,} resources", "Command", "Pacemaker (groups)", "Heartbeat 2", "cluster.conf")
        inputs = self.inputs(size)
        everywhere = " ".join(f"--standby node{i:02}" for i in range(1, size[0]))
        for line in ("plan", "plan --format json", "plan --format dot", "plan --format commands", "explain RESOURCE",
                     "explain RESOURCE (stopped)", "rehearse --only nodes", "rehearse", "rehearse --only nodes --depth 2",
                     "diff FILE", "failures RESOURCE", "tune RESOURCE --prefer node01", "failcount -r RESOURCE -U node01 -G",
                     "failcount -r RESOURCE -U node01 -v 1"):
            cells = []
            for files, resource in inputs:
                command, *rest = line.replace("RESOURCE", resource).replace("(stopped)", everywhere).replace("FILE", str(files[0])).split()
                refused = "--status" in files and command in ("tune", "failcount")
                cells.append("-" if refused else str(measure(self.program, command, *files, *rest)))
            row(f"`{line}`", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--only", choices=("targets", "commands"))
    args = parser.parse_args()
    print(f"Seed {args.seed}. User and system CPU time, and peak resident memory.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.program, args.seed, Path(folder))
        if args.only != "commands":
            bench.targets()
        if args.only != "targets":
            bench.commands(SMALL)
            bench.commands(LARGE)


if __name__ == "__main__":
    main()
