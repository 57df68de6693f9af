"""The files that people have: compressed, in a report, or only a part."""

import bz2
import gzip
import lzma
import resource
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

from running import PACEMAKER, PROGRAM, QUESTIONS, Case, run


class Files(Case):
    def test_compression_changes_nothing(self) -> None:
        expected = self.text("plan", PACEMAKER, "--lose", "node1")
        for module in (bz2, gzip, lzma):
            packed = self.scratch / "no-extension"
            packed.write_bytes(module.compress(PACEMAKER.read_bytes()))
            self.assertEqual(self.text("plan", packed, "--lose", "node1"), expected)
            piped = subprocess.check_output([PROGRAM, "plan", "-", "--lose", "node1"], input=packed.read_bytes())
            self.assertEqual(piped.decode(), expected)
            self.assertIn("Checked", self.text("tune", packed, "web", "--prefer", "node1"))
            self.refused("unpack this one first", "failcount", packed, "-D", "-r", "db", "-N", "node1")
            packed.write_bytes(packed.read_bytes()[:300])
            self.refused("no-extension", "plan", packed)

    def report(self) -> Path:
        """The first node's copy is older, and has another name for db."""
        text = (QUESTIONS / "four-nodes.xml").read_text()
        for node, cib in (("n1", text.replace('"db"', '"old"')), ("n2", text.replace(' epoch="1"', ' epoch="10"'))):
            (self.scratch / "report" / node).mkdir(parents=True)
            (self.scratch / "report" / node / "cib.xml").write_text(cib)
        shutil.copy(QUESTIONS / "qdevice-corosync.conf", self.scratch / "report/n1/corosync.conf")
        return self.scratch / "report"

    def test_a_report_gives_its_newest_cib_and_its_votes(self) -> None:
        folder = self.report()
        with tarfile.open(self.scratch / "report.tar.bz2", "w:bz2") as archive:
            archive.add(folder, "report")
        for path in (folder, self.scratch / "report.tar.bz2"):
            self.assertEqual(self.where("db", path, "--lose", "n1", "--lose", "n2"), "n4")

    def test_crm_reports_status_is_in_the_live_copy(self) -> None:
        text = PACEMAKER.read_text()
        (self.scratch / "cib.xml").write_text(text[:text.index("<status>")] + "</cib>")
        (self.scratch / "cib.xml.live").write_text(text)
        self.assertEqual(self.text("plan", self.scratch), self.text("plan", PACEMAKER))
        self.assertIn("Checked", self.text("tune", self.scratch, "web", "--prefer", "node1"))

    def test_a_copy_that_cannot_be_read_is_named_and_left_out(self) -> None:
        folder = self.report()
        (folder / "n1/cib.xml").write_text("")
        self.assertEqual(self.where("db", folder), "n1")
        self.assertRegex(run("plan", folder).stderr, "n1/cib.xml: .*it is left out")
        self.refused("there is nothing in it", "plan", folder / "n1")
        self.refused("there is nothing in it", "plan", PACEMAKER, "--corosync-conf", folder / "n1/cib.xml")

    def test_under_cman_a_cibs_votes_are_in_cluster_conf(self) -> None:
        shutil.copy(QUESTIONS / "four-nodes.xml", self.scratch / "cib.xml")
        self.assertEqual(self.where("db", self.scratch, "--lose", "n1"), "n3")
        shutil.copy(QUESTIONS / "votes.conf", self.scratch / "cluster.conf")
        self.assertEqual(self.json("rehearse", self.scratch, status=1)["losses"][0]["quorum"], False)

    def test_other_archives_are_named(self) -> None:
        with zipfile.ZipFile(self.scratch / "report", "w") as archive:
            archive.write(PACEMAKER, "cib.xml")
        self.refused("this is a zip file; unpack it first", "plan", self.scratch / "report")

    def test_a_folder_without_a_cluster(self) -> None:
        self.refused("no cib.xml or cluster.conf", "plan", self.scratch)

    def test_what_unpacks_past_the_limit_is_refused(self) -> None:
        header = tarfile.TarInfo("messages")
        header.size = 17 << 30
        (self.scratch / "huge.tar").write_bytes(header.tobuf() + bytes(1024))
        self.refused("more than the limit of 16384 MiB", "plan", self.scratch / "huge.tar")

    def test_a_bare_configuration_is_a_healthy_cluster(self) -> None:
        text = (QUESTIONS / "drbd-nfs-healthy.xml").read_text()
        (self.scratch / "bare.xml").write_text(text[text.index("<configuration>"):text.index("<status>")])
        plan = self.json("plan", self.scratch / "bare.xml")
        self.assertTrue(all(plan["placement"].values()) and not plan["fence"])
        self.assertIn("no status", plan["warnings"][0])
        self.assertIn("Nothing is stranded", self.text("rehearse", self.scratch / "bare.xml"))

    def test_crmsh_text_says_how_to_get_xml(self) -> None:
        (self.scratch / "cib.txt").write_text("node 1: n1\nprimitive db Dummy\n")
        self.refused("cibadmin --query", "plan", self.scratch / "cib.txt")

    def test_a_limit_on_file_size_leaves_nothing_behind(self) -> None:
        file = self.variant(PACEMAKER)
        done = subprocess.run([PROGRAM, "failcount", file, "-v", "1", "-r", "db", "-N", "node1"], capture_output=True, check=False,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual((done.returncode, list(self.scratch.iterdir()), file.read_text()), (1, [file], PACEMAKER.read_text()))
