from itertools import count

import pytest

from harnessc.read import read
from tests.support import make_pack


class Result:
    """What reading some files gave."""

    def __init__(self, reading):
        self.sources = reading.sources
        self.diagnostics = sorted(set(reading.diagnostics))
        self.codes = [found.code for found in self.diagnostics]
        self.found = [(found.code, found.location.path, found.location.line) for found in self.diagnostics]

    @property
    def pack(self):
        (source,) = self.sources
        return source.pack

    @property
    def asset(self):
        (asset,) = self.pack.assets
        return asset

    @property
    def names(self):
        return [f"{node.kind}:{node.name}" for node in self.pack.nodes]

    @property
    def marked(self):
        """The kind, text and value of each part of the one asset that is not plain text."""
        return [(part.kind, part.text, part.value) for part in self.asset.body if part.kind != "text"]


@pytest.fixture
def read_folder():
    return lambda folder, **options: Result(read(str(folder), **options))


@pytest.fixture
def read_files(tmp_path, read_folder):
    numbers = count()

    def read_files(files, **options):
        folder = tmp_path / str(next(numbers)) / "demo"
        make_pack(folder, files)
        return read_folder(folder, **options)

    return read_files


@pytest.fixture
def read_header(read_files):
    """Reads one asset from the lines of its header."""
    paths = {"agent": "agents/a.md", "skill": "skills/a/SKILL.md", "command": "commands/a.md", "rule": "rules/a.md"}
    return lambda kind, header, body="Body.\n": read_files({paths[kind]: f"---\n{header}\n---\n{body}"})
