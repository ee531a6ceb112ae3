"""Each target's bundle of the fixture pack. These show a change; whether it is right is for the other tests to say.

Refresh them with `pytest tests/targets/test_snapshots.py --snapshot-update`.
"""

from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc_targets import TARGETS

EVERYTHING = Path(__file__).parent.parent / "fixtures/everything"


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


def shown(file):
    title = f"==> {file.path}{' (executable)' * file.executable}"
    original = EVERYTHING / file.source
    if original.is_file() and original.read_bytes() == file.content:
        return f"{title}: a copy of {file.source}\n"
    if file.path.endswith((".py", ".mjs")):
        return f"{title}: runtime\n"
    return f"{title}\n{file.content.decode()}\n"


@pytest.mark.parametrize("target", TARGETS)
def test_bundle(target, snapshot):
    compilation = compile_pack(Request(str(EVERYTHING), (target,)))
    assert compilation.ok, compilation.diagnostics
    (bundle,) = compilation.bundles
    losses = [
        f"{loss.location.path}:{loss.location.line}: {loss.code} of {loss.kind} {loss.asset}: {loss.message}\n"
        for loss in bundle.losses
    ]
    assert "".join([*map(shown, bundle.files.values()), "\nLosses:\n", *losses]) == snapshot.use_extension(TextFile)
