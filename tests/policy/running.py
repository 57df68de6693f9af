"""What the tests of recovery_plan's commands share. RECOVERY_PLAN names the program."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAM = os.environ["RECOVERY_PLAN"]
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
BETTER = Path(__file__).resolve().parent / "better"
QUESTIONS = Path(__file__).resolve().parent / "questions"
HEARTBEAT = EXAMPLES / "failure-stickiness.xml"
GROUP = EXAMPLES / "web-group.xml"
PACEMAKER = EXAMPLES / "pacemaker.xml"
CLUSTER_CONF = EXAMPLES / "cluster.conf"
STATUS = ("--status", EXAMPLES / "clustat.xml")


def run(*words: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, check=False)


def nodes(sites: list[dict[str, str]]) -> str:
    return " ".join(site["node"] for site in sites)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)

    def text(self, *words: object, status: int = 0) -> str:
        result = run(*words)
        self.assertEqual(result.returncode, status, result.stderr + result.stdout)
        return result.stdout

    def json(self, *words: object, status: int = 0) -> Any:
        return json.loads(self.text(*words, "--format", "json", status=status))

    def where(self, resource: str, *words: object) -> str:
        return nodes(self.json("plan", *words)["placement"][resource])

    def refused(self, cause: str, *words: object) -> None:
        result = run(*words)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn(cause, result.stderr)

    def variant(self, example: Path, *changes: tuple[str, str]) -> Path:
        """A copy of an example, with some of its text replaced."""
        text = example.read_text()
        for old, new in changes:
            self.assertIn(old, text)
            text = text.replace(old, new)
        path = self.scratch / example.name
        path.write_text(text)
        return path
