"""tune and failcount, the commands that write CIB text."""

import itertools
import os
import shutil
import subprocess
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

from running import CLUSTER_CONF, GROUP, HEARTBEAT, PACEMAKER, PROGRAM, Case


class Tune(Case):
    def tuned(self, *words: object) -> Path:
        text = self.text("tune", *words, "--format", "cib")
        (self.scratch / "tuned.xml").write_text(text)
        return self.scratch / "tuned.xml"

    def test_the_third_failure_of_any_members_moves_the_group(self) -> None:
        cib = self.tuned(GROUP, "web", "--prefer", "nodeB")
        two = ("--fail", "files@nodeA", "--fail", "server@nodeA")
        self.assertEqual(self.where("server", cib, *two), "nodeA")
        self.assertEqual(self.where("server", cib, *two, "--fail", "address@nodeA"), "nodeB")
        self.assertEqual(self.where("server", cib, "--attr", "nodeA:pingd=0"), "nodeB")
        self.assertIn(self.json("tune", GROUP, "web", "--prefer", "nodeB")["constraints"],
                      self.text("tune", GROUP, "web", "--prefer", "nodeB"))

    def test_per_member_counts_do_not_add_up(self) -> None:
        cib = self.tuned(GROUP, "web", "--prefer", "nodeA", "--per-member")
        self.assertEqual(self.where("files", cib, "--fail", "files@nodeA:2", "--fail", "server@nodeA:2"), "nodeA")
        self.assertEqual(self.where("files", cib, "--fail", "server@nodeA:3"), "nodeB")

    def test_old_preferences_and_an_old_tuning_are_replaced(self) -> None:
        cib = self.tuned(self.tuned(HEARTBEAT, "my_rsc", "--prefer", "nodeB"), "my_rsc", "--prefer", "nodeA", "--failures", 5)
        self.assertEqual([stage["failures"] for stage in self.json("failures", cib, "my_rsc")["stages"]], [5, 5])

    def test_ping_outweighs_stickiness_that_counts_twice(self) -> None:
        ties = "".join(f'<rsc_colocation id="c{i}" rsc="server" with-rsc="address" score="INFINITY"/>' for i in range(4))
        cib = self.tuned(self.variant(PACEMAKER, ("</constraints>", ties + "</constraints>")), "web", "--prefer", "node1")
        self.assertEqual(self.where("server", cib, "--attr", "node3:pingd=0"), "node1")

    def test_what_cannot_meet_the_goal_is_refused(self) -> None:
        rival = '<rsc_location id="r" rsc-pattern="^web" node="node2" score="90000"/></constraints>'
        self.refused("defeat the goal", "tune", self.variant(PACEMAKER, ("</constraints>", rival)), "web", "--prefer", "node1")
        self.refused("db cannot run on node3", "tune", PACEMAKER, "db", "--prefer", "node3")
        self.refused("this is a cluster.conf", "tune", CLUSTER_CONF, "db", "--prefer", "node1")

    @unittest.skipUnless(shutil.which("crm_simulate"), "needs Pacemaker")
    def test_pacemaker_itself_meets_the_criteria(self) -> None:
        """The group runs on node3 and prefers node1; node2 is out of the running."""
        for per_member in (False, True):
            flags = ["--per-member"] * per_member
            tuned = self.tuned(PACEMAKER, "web", "--prefer", "node1", *flags).read_text()
            for here, there, ping_here, ping_there in itertools.product(
                    ((1, 1), (2, 1), (0, 3)), ((0, 2), (1, 2), (3, 0)), (0, 1), (0, 1)):
                state = {"node3": (here, ping_here), "node1": (there, ping_there), "node2": ((3, 0), 1)}
                usable = [node for node, (counts, _) in state.items() if (max(counts) if per_member else sum(counts)) < 3]
                wanted = [node for node in usable if state[node][1]][:1] or usable[-1:]
                text = tuned
                for node, (counts, ping) in state.items():
                    pairs = "".join(f'<nvpair id="{node}-{name}" name="fail-count-{name}#monitor_10000" value="{count}"/>'
                                    for name, count in zip(("address", "server"), counts))
                    old = f'status-{node[-1]}-pingd" name="pingd" value='
                    text = text.replace(old + '"100"/>', f'{old}"{ping}"/>{pairs}')
                (self.scratch / "state.xml").write_text(text)
                report = ET.fromstring(subprocess.check_output(
                    ["crm_simulate", "-x", self.scratch / "state.xml", "-S", "--output-as=xml"]))
                found = [node.get("name") for node in report.findall("revised_cluster_status//group/resource/node")]
                self.assertEqual(found, wanted * 2, (flags, state))


class Failcount(Case):
    def test_heartbeat(self) -> None:
        cib = self.variant(HEARTBEAT)
        count = ("failcount", cib, "-U", "nodeA", "-r", "my_rsc")
        self.assertEqual(self.text(*count, "-G"), " name=fail-count-my_rsc value=0\n")
        self.assertEqual(self.text(*count, "-v", 11), "")
        self.assertEqual(self.text(*count, "-G", "-Q", "--fail", "my_rsc@nodeA"), "12\n")
        self.assertEqual(self.where("my_rsc", cib), "nodeB")
        self.assertEqual(self.text(*count, "-D"), "")
        self.assertEqual(self.where("my_rsc", cib), "nodeA")

    def test_pacemaker_counts_a_group_and_cleans_it_up(self) -> None:
        failed = '<lrm_rsc_op id="f" operation="monitor" interval="10000" call-id="3" rc-code="7" op-status="0"/>'
        cib = self.variant(PACEMAKER, ('<lrm_rsc_op id="server_last_0"', failed + '<lrm_rsc_op id="server_last_0"'))
        count = ("failcount", cib, "-N", "node3", "-r")
        self.text(*count, "address", "-v", 2)
        self.text(*count, "server", "-n", "start", "-v", 1)
        self.assertEqual(self.text(*count, "web"), "scope=status  name=fail-count-web value=3\n")
        self.assertEqual(self.json(*count, "web", "-n", "monitor", "-I", "10")["value"], 2)
        self.assertEqual(self.text(*count, "web", "-D"), "Cleaned up web on node3\n")
        self.assertEqual(cib.read_text(), PACEMAKER.read_text())

    def test_every_other_byte_stays_however_the_file_was_saved(self) -> None:
        for codec, declared, mark in (("utf-8", "UTF-8", "\ufeff"), ("latin-1", "ISO-8859-1", ""),
                                      ("utf-16-le", "UTF-16", "\ufeff"), ("utf-16-be", "UTF-16", "\ufeff")):
            pair = "<nvpair value = '{}' id='c' name='fail-count-files' /><!-- <nvpair> \u00e9 -->"
            text = mark + GROUP.read_text().replace("?>", f' encoding="{declared}"?><!--{chr(0xe9) * 9000}-->')
            text = text.replace('<nvpair id="status-nodeB', pair + '<nvpair id="status-nodeB').replace("\n", "\r\n")
            cib = self.scratch / "cib.xml"
            cib.write_bytes(text.format(1).encode(codec))
            for words in (("nodeB", "-v", 25), ("nodeA", "-v", 4), ("nodeA", "-D")):
                self.text("failcount", cib, "-r", "files", "-U", *words)
            self.assertEqual(cib.read_bytes(), text.format(25).encode(codec), codec)

    def test_link_mode_and_owner_stay(self) -> None:
        cib, link = self.variant(GROUP), self.scratch / "link"
        link.symlink_to(cib)
        cib.chmod(0o640)
        if os.geteuid() == 0:
            os.chown(cib, 12, 34)
        before = cib.stat()
        self.text("failcount", link, "-r", "web", "-U", "nodeA", "-v", 1)
        after = cib.stat()
        self.assertEqual((after.st_mode, after.st_uid, after.st_gid), (before.st_mode, before.st_uid, before.st_gid))
        self.assertTrue(link.is_symlink() and after.st_ino != before.st_ino)

    def test_writers_at_once_lose_nothing(self) -> None:
        cib = self.variant(GROUP)
        writers = [subprocess.Popen([PROGRAM, "failcount", cib, "-r", member, "-U", "nodeA", "-v", "2"])
                   for member in ("files", "address", "server")]
        self.assertEqual([writer.wait() for writer in writers], [0, 0, 0])
        self.assertEqual(self.text("failcount", cib, "-r", "web", "-U", "nodeA", "-q"), "6\n")

    def test_refusals_change_nothing(self) -> None:
        cib = self.variant(GROUP)
        count = ("failcount", cib, "-U", "nodeA", "-r")
        self.refused("no resource 'we'", *count, "we", "-D")
        self.refused("expected a number", *count, "web", "-v", "many")
        self.refused("what-if", *count, "web", "-v", 1, "--lose", "nodeB")
        self.assertEqual(cib.read_bytes(), GROUP.read_bytes())
        self.refused("this is a cluster.conf", "failcount", CLUSTER_CONF, "-r", "db", "-U", "node1")
