"""Runs each `$ command` in the manual's console blocks, and compares its output.

A line `...` stands for any lines. Usage: run_examples.py SOURCE_DIR PROGRAM_DIR
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def examples(page: Path) -> list[tuple[str, str]]:
    found = []
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        found += re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
    return found


def fits(expected: str, actual: str) -> bool:
    lines = [r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + r"\n" for line in expected.splitlines()]
    return re.fullmatch("".join(lines), actual) is not None


def broken_links(page: Path) -> list[str]:
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text())
    return [target for target in targets if not (page.parent / target).exists()]


def main(source: Path, programs: str) -> int:
    environment = os.environ | {"PATH": programs + os.pathsep + os.environ["PATH"]}
    count, problems = 0, []
    for page in [source / "README.md", *sorted(source.glob("docs/*.md"))]:
        problems += [f"{page.name}: no such file: {target}" for target in broken_links(page)]
        for command, expected in examples(page):
            count += 1
            ran = subprocess.run(
                ["bash", "-c", command], cwd=source, env=environment, text=True, check=False,
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            )
            if not fits(expected, ran.stdout):
                problems.append(f"{page.name}: $ {command}\n{ran.stdout}")
    print(*problems, f"{count} examples run", sep="\n")
    return 1 if problems or count == 0 else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
