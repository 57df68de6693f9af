"""What-ifs, explain, rehearse, failures and the formats of a plan, on each dialect."""

import os
import pty
import shutil
import subprocess
import unittest
from typing import Any

from running import BETTER, CLUSTER_CONF, EXAMPLES, GROUP, HEARTBEAT, PACEMAKER, PROGRAM, STATUS, Case, nodes


def constraint(markup: str) -> tuple[str, str]:
    return "</constraints>", markup + "</constraints>"


class WhatIfs(Case):
    def test_each_moves_a_resource_in_each_dialect(self) -> None:
        for resource, file, old, new, limit in (("my_rsc", (HEARTBEAT,), "nodeA", "nodeB", 11),
                                                ("db", (PACEMAKER,), "node1", "node2", 3),
                                                ("service:db", (CLUSTER_CONF, *STATUS), "node1", "node2", 3)):
            self.assertEqual(self.where(resource, *file, "--fail", f"{resource}@{old}:{limit - 1}"), old)
            self.assertEqual(self.json("plan", *file, "--lose", old)["fence"], [old])
            for what_if in (("--lose", old), ("--standby", old), ("--attr", f"{old}:standby=on"),
                            ("--fail", f"{resource}@{old}:{limit - 1}", "--fail", f"{resource}@{old}")):
                self.assertEqual(self.where(resource, *file, *what_if), new, what_if)

    def test_a_start_or_a_stop_fails(self) -> None:
        self.assertEqual(self.where("db", PACEMAKER, "--fail-start", "db@node1"), "node2")
        self.assertEqual(self.where("db", PACEMAKER, "--fail-start", "db@node1", "--option", "start-failure-is-fatal=no"), "node1")
        self.assertEqual(self.where("db", PACEMAKER, "--lose", "node1", "--fail-start", "db@node2"), "")
        self.assertEqual(self.where("my_rsc", HEARTBEAT, "--lose", "nodeA", "--fail-start", "my_rsc@nodeB"), "")
        self.assertEqual(self.json("plan", PACEMAKER, "--fail-stop", "db@node1")["fence"], ["node1"])
        self.refused("does not run on node2", "plan", PACEMAKER, "--fail-stop", "db@node2")

    def test_a_node_joins(self) -> None:
        status = self.variant(STATUS[1], ('name="node1" state="1"', 'name="node1" state="0"'), ('owner="node1"', 'owner="node2"'))
        self.assertEqual(self.where("service:db", CLUSTER_CONF, "--status", status), "node2")
        self.assertEqual(self.where("service:db", CLUSTER_CONF, "--status", status, "--join", "node1"), "node1")
        self.assertIn("when node1 is back, service:db moves to it", self.text("explain", CLUSTER_CONF, "db", "--status", status))

    def test_an_option_changes(self) -> None:
        self.assertEqual(self.where("db", PACEMAKER, "--fail", "db@node1", "--option", "migration-threshold=1"), "node2")
        self.assertEqual(self.json("plan", PACEMAKER, "--lose", "node1", "--option", "fencing-enabled=false")["fence"], [])
        self.assertEqual(self.where("db", PACEMAKER, "--quorum", "no"), "")
        self.assertEqual(self.where("db", PACEMAKER, "--quorum", "no", "--option", "no-quorum-policy=ignore"), "node1")
        self.refused("--option stickyness: expected one of", "plan", PACEMAKER, "--option", "stickyness=1")
        self.refused("no-quorum-policy is 'maybe'", "plan", PACEMAKER, "--option", "no-quorum-policy=maybe")

    def test_mistakes_are_named(self) -> None:
        self.refused("--lose n9: ", "plan", PACEMAKER, "--lose", "n9")
        self.refused("no resource 'x'", "rehearse", PACEMAKER, "--fail", "x@node1")
        self.refused("TIMES", "plan", PACEMAKER, "--fail", "db@node1:0")
        self.refused("NODE:NAME=VALUE", "plan", PACEMAKER, "--attr", "node1=3")
        self.refused("--depth is not an option of plan", "plan", PACEMAKER, "--depth", 2)


class Explain(Case):
    def traps(self, *words: object) -> list[str]:
        return [trap["kind"] for trap in self.json("explain", *words)["traps"]]

    def test_a_score_is_a_sum_of_named_terms(self) -> None:
        self.assertIn("900 = 1500 location + 500 stickiness - 1100 for 11 failures  (lines 30, 9, -)",
                      self.text("explain", HEARTBEAT, "my_rsc", "--fail", "my_rsc@nodeA:11"))

    def test_a_tie_break_is_named(self) -> None:
        self.assertIn("a tie at 1000, won by the order of the nodes",
                      self.text("explain", HEARTBEAT, "my_rsc", "--fail", "my_rsc@nodeA:10"))

    def test_causes_lead_to_the_root_and_the_remedy_mends_it(self) -> None:
        answer = self.json("explain", PACEMAKER, "server", "--standby", "node1", "--fail", "db@node2:3")
        self.assertEqual([link["resource"] for link in answer["causes"]], ["server", "address", "db"])
        self.assertEqual(answer["remedy"]["changes"], ["clear the failures of db on node2"])
        answer = self.json("explain", HEARTBEAT, "my_rsc", "--standby", "nodeB", "--fail", "my_rsc@nodeA:30")
        self.assertEqual(answer["remedy"]["changes"], ["clear the failures of my_rsc on nodeA"])
        text = self.text("explain", CLUSTER_CONF, "web", *STATUS, "--standby", "node1", "--standby", "node2")
        self.assertIn("take node1 out of standby", text)

    def test_two_obstacles_take_two_changes(self) -> None:
        stopped = '<meta_attributes id="m"><nvpair id="n" name="target-role" value="Stopped"/></meta_attributes>'
        cib = self.variant(PACEMAKER, ('<group id="web">', '<group id="web">' + stopped))
        remedy = self.json("explain", cib, "web", "--standby", "node1", "--standby", "node2")["remedy"]
        self.assertEqual(remedy["changes"], ["enable web (line 16)", "take node1 out of standby"])

    def test_a_partners_failures_are_among_the_causes(self) -> None:
        cib = self.variant(GROUP, ('<group id="web"', '<group id="web" resource_failure_stickiness="-1"'))
        remedy = self.json("explain", cib, "files", "--fail", "server@nodeA", "--fail", "server@nodeB")["remedy"]
        self.assertEqual(remedy["changes"], ["clear the failures of server on nodeA"])

    def test_traps(self) -> None:
        self.assertEqual(self.traps(CLUSTER_CONF, "db"), [])
        self.assertEqual(self.traps(PACEMAKER, "db"), [])
        self.assertEqual(self.traps(PACEMAKER, "db", "--fail-start", "db@node1"), ["start-failure-is-fatal"])
        self.assertIn("leftover-move", self.traps(self.variant(PACEMAKER, ("db-on-node1", "cli-prefer-db")), "db"))
        self.assertIn("no-fencing", self.traps(self.variant(GROUP, ('value="true"', 'value="false"')), "web"))
        case = BETTER / "anti-colocation.xml"
        stranded = [name for name, sites in self.json("plan", case, "--native")["placement"].items() if not sites]
        self.assertIn("native-strands", self.traps(case, stranded[0]))


def effects(scenario: Any) -> dict[str, str]:
    return {effect["resource"]: f"{effect['effect']} {nodes(effect['to'])}".strip() for effect in scenario["effects"]}


class Rehearse(Case):
    def test_single_failures_strand_nothing_in_the_examples(self) -> None:
        self.assertEqual(effects(self.json("rehearse", HEARTBEAT)["failures"][0]), {"my_rsc": "moved nodeB"})
        self.assertEqual(effects(self.json("rehearse", PACEMAKER)["losses"][0]),
                         {"db": "moved node2", "address": "dragged node3", "server": "dragged node3"})
        self.assertRegex(self.text("rehearse", CLUSTER_CONF, *STATUS), r"service:db +node1 +to node2 +\. +\.\n")

    def test_a_pair_of_three_takes_quorum_with_it(self) -> None:
        losses = self.json("rehearse", CLUSTER_CONF, "--depth", 2, status=1)["losses"]
        self.assertEqual([loss["quorum"] for loss in losses], [True] * 3 + [False] * 3)
        self.assertEqual(list(effects(losses[3]).values()), ["stranded"] * 3)

    def test_it_guards_a_change(self) -> None:
        ban = '<rsc_location id="b{0}" rsc="db" node="node{0}" score="-INFINITY"/>'.format
        self.assertRegex(self.text("rehearse", self.variant(PACEMAKER, constraint(ban(2))), status=1), "without node1 +db")
        cib = self.variant(PACEMAKER, constraint(ban(1) + ban(2)))
        self.assertRegex(self.text("rehearse", cib, status=1), "as things stand +db")

    def test_what_is_stopped_on_purpose_is_not_stranded(self) -> None:
        conf = self.variant(CLUSTER_CONF, ('<service name="db"', '<service autostart="0" name="db"'))
        self.assertIn("Nothing is stranded", self.text("rehearse", conf))

    def test_a_terminal_sees_progress(self) -> None:
        ours, theirs = pty.openpty()
        subprocess.run([PROGRAM, "rehearse", PACEMAKER], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            self.assertIn(b"Rehearsing: 1 of 7", terminal.read(4096))


class Failures(Case):
    def story(self, *words: object) -> list[object]:
        answer = self.json("failures", *words)
        return [(stage["node"], stage["failures"]) for stage in answer["stages"]] + [answer["end"]]

    def test_failure_stickiness(self) -> None:
        self.assertEqual(self.story(HEARTBEAT, "my_rsc"), [("nodeA", 11), ("nodeB", 11), ("nodeA", 10), "stops"])
        self.assertEqual(self.story(EXAMPLES / "failure-stickiness-at-once.xml", "my_rsc"),
                         [("nodeA", 1), ("nodeB", 1), ("nodeA", 1), "stops"])
        self.assertEqual(self.story(GROUP, "web"), [("nodeA", None), "stays"])

    def test_threshold(self) -> None:
        self.assertEqual(self.story(PACEMAKER, "db", "--fail", "db@node1"), [("node1", 2), ("node2", 3), "stops"])
        self.assertIn("After 6 more failures it can run nowhere", self.text("failures", PACEMAKER, "db"))

    def test_restart_limit(self) -> None:
        self.assertEqual(self.story(CLUSTER_CONF, "web", *STATUS), [("node3", 1), ("node2", 1), "circles"])
        self.assertEqual(self.story(CLUSTER_CONF, "db", *STATUS)[0], ("node1", 3))


class Formats(Case):
    def carry_out(self, *words: object, failing: str = "") -> tuple[int, list[list[str]]]:
        """Runs the script where the cluster's programs only print their arguments."""
        stubs = "".join(f"{name}() {{ printf '%s\\t' {name} \"$@\"; echo; return {int(name == failing)}; }}\n"
                        for name in ("fence_node", "stonith_admin", "clusvcadm", "crm_resource"))
        script = stubs + self.text("plan", *words, "--format", "commands")
        result = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=False, cwd=self.scratch)
        return result.returncode, [line.split("\t")[:-1] for line in result.stdout.splitlines()]

    def test_commands_follow_the_fence_and_stop_if_it_fails(self) -> None:
        self.assertEqual(self.carry_out(HEARTBEAT, "--lose", "nodeA"), (0, [["crm_resource", "-M", "-r", "my_rsc", "-H", "nodeB"]]))
        self.assertEqual(self.carry_out(PACEMAKER, "--lose", "node1")[1][1],
                         ["crm_resource", "--move", "--force", "--resource", "db", "--node", "node2"])
        self.assertEqual(self.carry_out(PACEMAKER, "--lose", "node1", failing="stonith_admin"),
                         (1, [["stonith_admin", "--reboot", "node1"]]))
        self.assertEqual(self.carry_out(CLUSTER_CONF, *STATUS, "--lose", "node1", failing="fence_node"),
                         (1, [["fence_node", "node1"]]))

    def test_a_cib_without_status_gets_no_command(self) -> None:
        configuration = PACEMAKER.read_text().split("<status>")[0]
        for status in ("", "<status/>"):
            (self.scratch / "cib.xml").write_text(configuration + status + "</cib>")
            for flags in ((), ("--native",)):
                self.assertEqual(self.carry_out(self.scratch / "cib.xml", *flags), (0, []))

    def test_names_stay_text(self) -> None:
        name = "a b'$(touch x)`touch y`;*"
        conf = self.variant(CLUSTER_CONF, ('name="mail"', f'name="{name}"'))
        self.assertIn(["clusvcadm", "-e", "service:" + name, "-m", "node2"], self.carry_out(conf)[1])
        self.assertEqual(list(self.scratch.iterdir()), [conf])
        conf = self.variant(CLUSTER_CONF, ('name="mail"', 'name="a&#10;b"'))
        self.refused("control character", "plan", conf, "--format", "commands")

    @unittest.skipUnless(shutil.which("dot"), "needs Graphviz")
    def test_graphviz_draws_each_node_as_a_cluster(self) -> None:
        for words, count in (((HEARTBEAT, "--lose", "nodeA"), 2), ((PACEMAKER, "--lose", "node1"), 3),
                             ((CLUSTER_CONF, *STATUS, "--lose", "node1"), 3)):
            svg = subprocess.check_output(["dot", "-Tsvg"], input=self.text("plan", *words, "--format", "dot"), text=True)
            self.assertEqual(svg.count('class="cluster"'), count)
