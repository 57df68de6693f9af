#!/usr/bin/env python3
"""check_program.py CHECK[.SET] PROGRAM SHARED_DIR: runs recovery_plan on whole files. Exit 77 means skipped."""

import json
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

from score_placement import grade

HERE = Path(__file__).parent
SKIPPED = 77
name, program, shared = sys.argv[1:]
check, _, part = name.partition(".")


def output(*command: object) -> bytes:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, check=True).stdout


def generate(path: Path, shape: str, nodes: int, resources: int, seed: int) -> None:
    path.write_bytes(output(sys.executable, HERE.parent / "bench/gen_cib.py", "--shape", shape,
                            "--nodes", nodes, "--resources", resources, "--seed", seed))


def plan(path: Path, *flags: str) -> Any:
    return json.loads(output(program, "plan", path, "--format", "json", *flags))


def better(_: Path, /) -> None:
    """Clusters that Pacemaker 2.1.5 gets wrong."""
    grades = {case.stem: grade(program, case) for case in (HERE / "better").glob("*.xml")}
    assert set(grades.values()) == {"same"}, grades


def cases(_: Path, /) -> None:
    """Clusters on which our answer and Pacemaker's are the same."""
    grades = {(case.stem, *flags): grade(program, case, *flags)
              for case in (HERE / "cases").glob("*.xml") for flags in ((), ("--native",))}
    assert set(grades.values()) == {"same"}, grades


def tight(scratch: Path, /) -> None:
    for nodes, resources, seed in [(8, 60, seed) for seed in range(30)] + [(32, 1000, 1), (64, 2000, 1)]:
        generate(scratch / "cib.xml", "tight", nodes, resources, seed)
        result = plan(scratch / "cib.xml")
        assert len(result["placement"]) == resources, (nodes, seed)
        assert all(result["placement"].values()) and result["proven_best"], (nodes, seed)


def corpus(scratch: Path, /) -> None:
    """Every case of one set has the grades that grades.txt gives it. One that improves is to be taken off the list."""
    archive = Path(shared) / "data/placement/corpus.tar.xz"
    if not archive.exists():
        sys.exit(SKIPPED)
    output("tar", "-C", scratch, "-xf", archive, part)
    graded = [f"{grade(program, case, '--native')} {grade(program, case)} {case.relative_to(scratch).with_suffix('')}"
              for case in sorted(scratch.rglob("*.xml"))]
    found = {line for line in graded if not line.startswith("same same ")}
    listed = {line for line in (HERE / "grades.txt").read_text().splitlines() if f" {part}/" in line}
    assert len(graded) > 100 and found == listed, f"now {sorted(found - listed)}, listed {sorted(listed - found)}"


def real_files(_: Path, /) -> None:
    """Each public file is answered by every command, or refused for what is wrong with it."""
    folder = Path(shared) / "data/cib"
    if not folder.exists():
        sys.exit(SKIPPED)
    faults = {"gcp-": "malformed XML", "hana-trento": "is already used", "insights-cib": "must hold one primitive",
              "crm-configure-show": "cibadmin --query"}
    for file in sorted(set(folder.iterdir()) - {folder / "SOURCES.txt"}):
        if fault := next((text for prefix, text in faults.items() if file.name.startswith(prefix)), None):
            done = subprocess.run([program, "plan", file], capture_output=True, text=True, check=False)
            assert done.returncode == 1 and fault in done.stderr, (file, done.stderr)
            continue
        for resource in plan(file)["placement"]:
            assert output(program, "explain", file, resource) and output(program, "failures", file, resource)
        done = subprocess.run([program, "rehearse", file], capture_output=True, text=True, check=False)
        assert "Node losses" in done.stdout, (file, done.stderr)
        assert output(program, "diff", file, file) == b"Nothing restarts or moves.\n\nIt breaks no failover.\n", file


def generated(_: Path, /) -> None:
    """--native agrees with crm_simulate on clusters with every construct, but for the seeds listed."""
    if not shutil.which("crm_simulate"):
        sys.exit(SKIPPED)
    sys.exit(subprocess.call([sys.executable, "-B", HERE / "oracle/compare.py", program, "--count", "200",
                              "--differ", "60", "148", "159"]))


def oracle(scratch: Path, /) -> None:
    """--native puts everything where crm_simulate does."""
    if not shutil.which("crm_simulate"):
        sys.exit(SKIPPED)
    for shape in ("plain", "groups", "tight"):
        for seed in range(4):
            generate(scratch / "cib.xml", shape, 5, 30, seed)
            report = ET.fromstring(output("crm_simulate", "-x", scratch / "cib.xml", "-S", "--output-as=xml"))
            theirs = {(resource.attrib["id"].split(":")[0], node.get("name"))
                      for resource in report.findall("revised_cluster_status//resource") for node in resource}
            ours = {(name, site["node"])
                    for name, sites in plan(scratch / "cib.xml", "--native")["placement"].items() for site in sites}
            assert ours and ours == theirs, (shape, seed, ours ^ theirs)


with tempfile.TemporaryDirectory() as folder:
    checks = (better, cases, tight, corpus, real_files, oracle, generated)
    {each.__name__: each for each in checks}[check](Path(folder))
