"""The `console` blocks of the users' pages print what they show.

A page's commands run in order in one new folder, with a terminal for standard output. What they
show is that output followed by standard error. `...` stands for any text within a line, or alone
for any lines. A command must exit with 0, unless `echo $?` follows and shows another status.
"""

import contextlib
import os
import pty
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    "tutorial",
    "label",
    "select",
    "packed",
    "perft",
    "check-engine",
    "input",
    "output",
    "rules",
    "winnability",
    "audit",
]


def examples_of(page: str) -> list[tuple[str, str]]:
    """Each command, with the output that is shown for it."""
    examples = []
    for block in re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, _, shown = example.partition("\n")
            examples.append((command, shown))
    return examples


def run_on_terminal(command: str, folder: Path) -> tuple[int, str]:
    screen, terminal = pty.openpty()
    words = ["bash", "-o", "pipefail", "-c", command]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            words, cwd=folder, stdin=subprocess.DEVNULL, stdout=terminal, stderr=errors
        )
        os.close(terminal)
        output = b""
        with contextlib.suppress(OSError):  # how a terminal says that its last writer has gone
            while chunk := os.read(screen, 4096):
                output += chunk
        os.close(screen)
        status = process.wait()
        errors.seek(0)
        return status, (output + errors.read()).decode()


def lines_of(text: str) -> list[str]:
    """Without their padding, which may depend on a measured figure."""
    return [" ".join(line.split()) + "\n" for line in text.rstrip().splitlines()]


def matches(shown: str, output: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
        for line in lines_of(shown)
    )
    return re.fullmatch(pattern, "".join(lines_of(output))) is not None


@pytest.mark.parametrize("name", PAGES)
def test_a_page_shows_what_its_commands_print(name: str, tmp_path: Path) -> None:
    examples = examples_of((ROOT / f"docs/{name}.md").read_text())
    assert examples
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")
    for (command, shown), following in zip(examples, [*examples[1:], ("", "")], strict=True):
        if command == "echo $?":
            continue
        status, output = run_on_terminal(command, tmp_path)
        assert matches(shown, output), f"$ {command}\n{output}"
        assert status == (int(following[1]) if following[0] == "echo $?" else 0), command
