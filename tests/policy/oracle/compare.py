"""Compares `recovery_plan plan --native` with crm_simulate on generated clusters, and shrinks differences."""

import argparse
import copy
import json
import subprocess
import sys
import xml.etree.ElementTree as ET
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from clusters import Generator
from simulator import Rejected, Simulator, plain

REMOVABLE = {"clone", "bundle", "group", "primitive", "rsc_location", "rsc_colocation", "rsc_order", "rsc_ticket",
             "node", "meta_attributes", "utilization", "nvpair", "op"}


def facts(plan: dict[str, Any]) -> Counter[str]:
    return Counter([f"fence {node}" for node in plan["fence"]] + [f"{verb} {plain(name)} {node}" for verb, name, node in plan["actions"]] +
                   [f"{name} is {site['role']} on {site['node']}"
                    for name, sites in plan["placement"].items() for site in sites])


def differences(program: str, cib: ET.Element, theirs: dict[str, Any]) -> set[str]:
    done = subprocess.run([program, "plan", "-", "--native", "--format", "json"], input=ET.tostring(cib),
                          capture_output=True, check=False)
    if done.returncode != 0:
        return {"refused: " + done.stderr.decode()}
    ours, expected = facts(json.loads(done.stdout)), facts(theirs)
    return {"+" + fact for fact in ours - expected} | {"-" + fact for fact in expected - ours}


def without(cib: ET.Element, position: int) -> ET.Element:
    """A copy that lacks an element, the history of its resources and the state of its node."""
    smaller = copy.deepcopy(cib)
    element = list(smaller.iter())[position]
    gone = {part.get("id") for part in element.iter()}
    for parent in list(smaller.iter()):
        for child in list(parent):
            named = {child.get(field) for field in ("rsc", "with-rsc", "first", "then", "node")} - {None}
            if child.tag in ("lrm_resource", "node_state", "resource_ref"):
                named.add(child.attrib["id"].split(":")[0].split("-podman-")[0])
            if child is element or named & gone:
                parent.remove(child)
    return smaller


def shrink(program: str, simulator: Simulator, cib: ET.Element) -> ET.Element:
    """Takes elements away for as long as some of the first differences, and no new ones, are left."""
    position, first = 0, differences(program, cib, simulator.plan(cib))
    while position < len(elements := list(cib.iter())):
        if elements[position].tag in REMOVABLE and all(
                [child.tag for child in parent].count("primitive") > 1 or parent.tag == "resources"
                for parent in elements if elements[position] in parent and elements[position].tag == "primitive"):
            smaller = without(cib, position)
            try:
                found = differences(program, smaller, simulator.plan(smaller))
            except Rejected:
                found = set()
            if found and found <= first:
                cib = smaller
                continue
        position += 1
    return cib


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--crm-simulate", default="crm_simulate", help="the oracle; see the script debian13")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=2, help="clusters at a time")
    parser.add_argument("--same", type=float, default=98, help="the least percentage that must agree")
    parser.add_argument("--differ", type=int, nargs="*", metavar="SEED", help="instead: just these may differ")
    parser.add_argument("--shrink", type=Path, metavar="FOLDER", help="save each difference there, made small")
    options = parser.parse_args()
    simulator = Simulator(options.crm_simulate)

    def agrees(seed: int) -> bool | None:
        try:
            cib = Generator(seed, simulator).build()
            found = differences(options.program, cib, simulator.plan(cib))
        except Rejected:
            return None
        if found and options.shrink:
            cib = shrink(options.program, simulator, cib)
            (options.shrink / f"{seed}.xml").write_bytes(ET.tostring(cib))
            found = differences(options.program, cib, simulator.plan(cib))
        if found:
            print(f"seed {seed}: {', '.join(sorted(found))}", flush=True)
        return not found

    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(agrees, range(options.first, options.first + options.count)))
    same, compared = results.count(True), len(results) - results.count(None)
    print(f"{same} of {compared} agree ({100 * same / max(1, compared):.1f}%); "
          f"crm_simulate rejects {len(results) - compared}")
    if compared < 0.9 * len(results):
        return 1
    if options.differ is not None:
        return int(any(result is False and seed not in options.differ for seed, result in enumerate(results, options.first)))
    return int(100 * same < options.same * compared)


if __name__ == "__main__":
    sys.exit(main())
