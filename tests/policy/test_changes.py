"""diff and history."""

import bz2
import tarfile
from pathlib import Path

from running import CLUSTER_CONF, EXAMPLES, PACEMAKER, QUESTIONS, STATUS, Case, run

DB = '<primitive id="db" class="ocf" provider="heartbeat" type="pgsql">'
PORT = '<instance_attributes id="p"><nvpair id="port" name="port" value="s3cret"/></instance_attributes>'
NO_NODE2 = ("</constraints>", '<rsc_location id="no-2" rsc="db" node="node2" score="-INFINITY"/></constraints>')


class Diff(Case):
    def moves(self, *words: object, status: int = 0) -> dict[str, str]:
        return {move["subject"]: move["summary"] for move in self.json("diff", *words, status=status)["movements"]}

    def test_no_change_does_nothing_even_if_the_cluster_is_not_at_rest(self) -> None:
        for flags in ((), ("--lose", "node1"), ("--fail", "db@node1:3")):
            self.assertEqual(self.text("diff", PACEMAKER, PACEMAKER, *flags), "Nothing restarts or moves.\n\nIt breaks no failover.\n")

    def test_a_parameter_restarts_what_follows_and_is_named_without_its_value(self) -> None:
        new = self.variant(PACEMAKER, (DB, DB + PORT))
        self.assertEqual(self.moves(PACEMAKER, new),
                         {"db": "restarts on node1", "address": "restarts on node3", "server": "restarts on node3"})
        text = self.text("diff", PACEMAKER, new)
        self.assertIn("changed: port", text)
        self.assertNotIn("s3cret", text)

    def test_what_the_agent_can_reload_is_reloaded(self) -> None:
        old = self.variant(PACEMAKER, ('id="db_last_0"', 'id="db_last_0" op-force-restart=" pgdata " op-restart-digest="x"'))
        new = self.scratch / "new.xml"
        new.write_text(PACEMAKER.read_text().replace(DB, DB + PORT))
        self.assertEqual(self.moves(old, new), {"db": "is reloaded"})

    def test_the_new_file_needs_no_status(self) -> None:
        new = self.scratch / "new.xml"
        text = PACEMAKER.read_text()
        new.write_text(text[text.index("<configuration>"):text.index("<status>")].replace('"server"', '"httpd"'))
        self.assertEqual(self.moves(PACEMAKER, new), {"server": "stops on node3", "httpd": "starts on node3"})

    def test_a_broken_failover_fails_and_the_way_back_mends_it(self) -> None:
        new = self.variant(PACEMAKER, NO_NODE2)
        answer = self.json("diff", PACEMAKER, new, status=1)
        self.assertEqual(answer["movements"], [])
        self.assertIn(("without node1", "db"), [(fault["when"], fault["subject"]) for fault in answer["broken"]])
        self.assertRegex(self.text("diff", new, PACEMAKER), "Mended\n +without node1 +db is no longer stranded")

    def test_an_option_is_part_of_the_change(self) -> None:
        self.assertIn("node1 cannot be fenced", self.text("diff", PACEMAKER, PACEMAKER, "--option", "stonith-enabled=false", status=1))

    def test_losing_a_monitor_or_a_threshold_breaks_a_failover(self) -> None:
        for change, kind in ((('id="db-monitor"', 'id="db-monitor" enabled="false"'), "unnoticed"),
                             (('name="migration-threshold"', 'name="other"'), "unmoved")):
            new = self.variant(PACEMAKER, change)
            for faults in (self.json("diff", PACEMAKER, new, status=1)["broken"], self.json("diff", new, PACEMAKER)["mended"]):
                self.assertIn(("when db fails", kind), [(fault["when"], fault["kind"]) for fault in faults])

    def test_a_new_clone_is_taken_to_be_fit_for_promotion(self) -> None:
        clone = '<master id="disk"><primitive id="drbd" class="ocf" provider="linbit" type="drbd"/></master></resources>'
        self.assertIn("is promoted on", self.moves(PACEMAKER, self.variant(PACEMAKER, ("</resources>", clone)))["drbd"])

    def test_the_votes_of_a_report_hold_for_the_new_file(self) -> None:
        (self.scratch / "cib.xml").write_text((QUESTIONS / "four-nodes.xml").read_text())
        (self.scratch / "corosync.conf").write_text((QUESTIONS / "qdevice-corosync.conf").read_text())
        self.assertEqual(self.json("diff", self.scratch, QUESTIONS / "four-nodes.xml", "--depth", "2")["broken"], [])

    def test_a_doubtful_option_is_warned_of(self) -> None:
        self.assertIn("INFINITY", run("diff", PACEMAKER, PACEMAKER, "--option", "resource-stickiness=infinity").stderr)

    def test_cluster_conf(self) -> None:
        new = self.variant(CLUSTER_CONF, ("192.0.2.12", "192.0.2.99"))
        self.assertEqual(self.moves(CLUSTER_CONF, new, *STATUS), {"service:mail": "restarts on node2"})
        self.refused("two versions of one cluster's file", "diff", CLUSTER_CONF, PACEMAKER)


class History(Case):
    def story(self, *words: object) -> list[tuple[str, list[str]]]:
        return [(episode["time"], [f"{move['subject']} {move['summary']}" for move in episode["movements"]])
                for episode in self.json("history", *words)["episodes"]]

    def saved(self) -> Path:
        """The example's inputs, compressed, with numbers that have wrapped around."""
        folder = self.scratch / "pengine"
        folder.mkdir()
        for number, file in zip((3999, 0, 1, 2), sorted((EXAMPLES / "pengine").iterdir()), strict=True):
            (folder / f"pe-input-{number}.bz2").write_bytes(bz2.compress(file.read_bytes()))
        (folder / "pe-input.last").write_text("3")
        return folder

    def test_each_decision_is_told_once_in_order_of_time(self) -> None:
        self.assertEqual(self.story(self.saved()), [("2026-03-02 02:14:07Z", ["db moves from node1 to node2"]),
                                                    ("2026-03-02 08:30:00Z", ["db moves from node2 to node1"])])

    def test_a_tarball_tells_the_same(self) -> None:
        folder = self.saved()
        with tarfile.open(self.scratch / "report.tar.gz", "w:gz") as archive:
            archive.add(folder, "report/node1/pengine")
        self.assertEqual(self.story(self.scratch / "report.tar.gz"), self.story(folder))

    def test_each_failure_is_told_once_with_what_went_wrong(self) -> None:
        text = (EXAMPLES / "pengine/pe-input-1.xml").read_text().replace('_10000" value="3"', '_10000" value="1"')
        replanned, failed_again = "\n" + text, text.replace('call-id="3" rc-code="7"', 'call-id="9" rc-code="1"')
        for number, cib in enumerate((text, replanned, failed_again)):
            (self.scratch / f"pe-input-{number}").write_text(cib)
        self.assertEqual([episode["movements"][0]["reason"].split("; ")[1] for episode in self.json("history", self.scratch)["episodes"]],
                         ["its monitor returned 7 (not running)", "its monitor returned 1 (error)"])

    def test_one_resource(self) -> None:
        self.assertEqual(self.text("history", EXAMPLES / "pengine", "scsi"), "Nothing moves in 4 inputs.\n")
        self.refused("no input has a resource 'x'", "history", EXAMPLES / "pengine", "x")

    def test_a_damaged_input_is_named_and_the_rest_are_read(self) -> None:
        folder = self.saved()
        (folder / "pe-warn-7.bz2").write_bytes((folder / "pe-input-0.bz2").read_bytes()[:200])
        self.assertIn("pe-warn-7.bz2", run("history", folder).stderr)
        self.assertEqual(len(self.story(folder)), 2)
        self.refused("no pe-input files", "history", EXAMPLES.parent / "docs")
