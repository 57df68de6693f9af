#!/usr/bin/env python3
"""check_program.py CHECK PROGRAM SHARED_DIR: runs recovery_plan on whole files. Exit 77 means skipped."""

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
check, program, shared = sys.argv[1:]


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


def tight(scratch: Path, /) -> None:
    for nodes, resources, seed in [(8, 60, seed) for seed in range(30)] + [(32, 1000, 1), (64, 2000, 1)]:
        generate(scratch / "cib.xml", "tight", nodes, resources, seed)
        result = plan(scratch / "cib.xml")
        assert len(result["placement"]) == resources, (nodes, seed)
        assert all(result["placement"].values()) and result["proven_best"], (nodes, seed)


def corpus(scratch: Path, /) -> None:
    archive = Path(shared) / "data/placement/cases.tar.xz"
    if not archive.exists():
        sys.exit(SKIPPED)
    output("tar", "-C", scratch, "-xf", archive)
    sys.exit(subprocess.call([sys.executable, HERE / "score_placement.py", program, scratch,
                              "--placed", "95", "--equivalent", "98"]))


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
    {"better": better, "tight": tight, "corpus": corpus, "oracle": oracle}[check](Path(folder))
