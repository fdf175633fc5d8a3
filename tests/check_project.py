"""A project in a temporary folder, and the real command run in it."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import forking

COMMAND = [str(Path(sys.executable).with_name("wellform")), "check"]

FLAWED = "exec(code)\n"
FIXABLE = "import yaml\nyaml.load(text)\n"
FIXED = "import yaml\nyaml.safe_load(text)\n"


@dataclass
class Run:
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self):
        return self.stdout.decode()

    @property
    def json(self):
        return json.loads(self.stdout)

    def pick(self, *keys):
        return [tuple(item[key] for key in keys) for item in self.json]


def check(folder, *arguments, stdin=b"", **options):
    """With any `options` for `subprocess.run`, the process starts from nothing."""
    if options or sys.platform != "linux":
        command = [*COMMAND, *arguments]
        done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, **options)
    else:
        done = forking.run(["check", *arguments], folder, stdin)
    assert b"Traceback" not in done.stderr and b"internal error" not in done.stdout
    return Run(done.returncode, done.stdout, done.stderr.decode())


def check_json(folder, *arguments, **options):
    return check(folder, "--output-format=json", *arguments, **options)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def read(folder, names):
    return {name: (folder / name).read_bytes() for name in names}


def notebook(*sources, language="python"):
    """As Jupyter saves it, with a heading before the code cells."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# Étude: exec(code)"]}]
    for source in sources:
        output = {"name": "stdout", "output_type": "stream", "text": ["yaml.load(text)\n"]}
        cell = {"cell_type": "code", "execution_count": 1, "metadata": {}, "outputs": [output]}
        cells.append(cell | {"source": source.splitlines(keepends=True)})
    metadata = {"kernelspec": {"language": language, "name": language}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
