"""Runs Pacemaker's own scheduler, and gives its answer in the form of `recovery_plan plan --format json`."""

import shutil
import subprocess
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

VERBS = ("demote", "stop", "start", "promote")


class Rejected(Exception):
    """crm_simulate does not accept the input, or cannot carry out its own transition."""


def plain(resource: str) -> str:
    return resource.split(":")[0]


class Simulator:
    def __init__(self, program: str) -> None:
        self.program = shutil.which(program) or program
        version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
        self.major = int(version.split()[1].split(".")[0])

    def run(self, cib: ET.Element, saved: str, *flags: str) -> tuple[bytes, ET.Element]:
        """The report, and the file that the flag `saved` names."""
        with tempfile.TemporaryDirectory() as folder:
            given, written = Path(folder, "in.xml"), Path(folder, "out.xml")
            given.write_bytes(ET.tostring(cib))
            done = subprocess.run([self.program, "-x", given, saved, written, *flags], capture_output=True,
                                  env={"TMPDIR": folder, "CIB_shadow_dir": folder}, check=False)
            if done.returncode != 0:
                raise Rejected(done.stderr.decode())
            return done.stdout, ET.parse(written).getroot()

    def carry_out(self, cib: ET.Element) -> ET.Element:
        return self.run(cib, "--save-output", "--simulate", "--quiet")[1]

    def plan(self, cib: ET.Element) -> dict[str, Any]:
        report, graph = self.run(cib, "--save-graph", "--simulate", "--output-as=xml")
        fence = sorted({event.attrib["on_node"] for event in graph.findall("synapse/action_set/*")
                        if event.get("operation") == "stonith"
                        and not event.attrib["operation_key"].endswith("-on")})
        sites: dict[str, list[list[str]]] = {
            primitive.attrib["id"]: [] for primitive in cib.findall("configuration/resources//primitive")}
        for resource in ET.fromstring(report).findall("cluster_status/resources//resource"):
            for node in resource.findall("node"):
                role = "promoted" if resource.get("role") == "Promoted" else "started"
                if node.attrib["name"] not in fence:
                    sites.get(plain(resource.attrib["id"]), []).append([node.attrib["name"], role])
        actions = actions_in(graph)
        pending = {plain(history.attrib["id"]) for history in cib.findall(".//lrm_rsc_op[@op-status='-1']/..")}
        for verb, name, host in sorted(actions, key=lambda action: (*VERBS, "migrate").index(action[0])):
            # A start that is under way is both listed as running and scheduled again.
            if not (verb == "start" and name in pending and any(site[0] == host for site in sites.get(name, []))):
                take_effect(sites.get(name, []), verb, host)
        return {"fence": fence, "actions": actions,
                "placement": {name: [{"node": host, "role": role} for host, role in sorted(running)]
                              for name, running in sites.items()}}


def actions_in(graph: ET.Element) -> list[list[str]]:
    """The agent calls. A migration stands for its two halves and for the stop on its source."""
    calls, migrations = [], set()
    for call in graph.findall("synapse/action_set/rsc_op"):
        name, verb = plain(call.findall("primitive")[0].attrib["id"]), call.attrib["operation"]
        details = call.findall("attributes")[0].attrib
        if verb in VERBS:
            calls.append([verb, name, call.attrib["on_node"]])
        elif verb.startswith("migrate_"):
            migrations.add((name, details["CRM_meta_migrate_source"], details["CRM_meta_migrate_target"]))
    for name, source, target in migrations:
        if ["stop", name, source] in calls:
            calls.remove(["stop", name, source])
        calls.append(["migrate", name, target])
    return sorted(calls)


def take_effect(sites: list[list[str]], verb: str, node: str) -> None:
    here = sorted(site for site in sites if site[0] == node)
    if verb == "migrate":
        sites[:] = [[node, "started"]]
    elif verb == "start":
        sites.append([node, "started"])
    elif here and verb == "stop":
        sites.remove(here[-1])
    elif here:
        here[-1 if verb == "promote" else 0][1] = "promoted" if verb == "promote" else "started"
