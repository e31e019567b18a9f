"""Runs a filetest on the binary `$EYOT`, or else on the one that cargo builds."""

import os
import re
import subprocess
import tempfile
from functools import cache

from proof.subjects import ROOT

CARGO = ["cargo", "run", "--quiet", "--locked", "--manifest-path", str(ROOT / "Cargo.toml"), "--"]


@cache
def eyot(command: str, text: str) -> str:
    """What it prints."""
    program = [os.environ["EYOT"]] if os.environ.get("EYOT") else CARGO
    with tempfile.NamedTemporaryFile("w", suffix=".clif") as file:
        file.write(text)
        file.flush()
        try:
            run = subprocess.run([*program, command, file.name], capture_output=True, text=True)
        except OSError as error:
            raise SystemExit(f"error: {error}; set EYOT to a build of eyot") from error
    return run.stderr + run.stdout


def failure(text: str) -> str | None:
    """Why the filetest does not pass with every run line run, if it does not."""
    report = eyot("test", text)
    counts = re.search(r"^(\d+) passed, 0 failed, 0 skipped\n\Z", report, re.MULTILINE)
    return None if counts and int(counts[1]) >= text.count("; run:") > 0 else report[-2000:]


def fired(text: str) -> set[tuple[str, str]]:
    """The name and the file of each rule that its functions fire."""
    return set(re.findall(r"(\w+) +(isle/\S+):\d+", eyot("explain", text)))
