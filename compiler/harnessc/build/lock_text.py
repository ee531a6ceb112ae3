"""The text of a bundle's `harnessc.lock.json`."""

from collections.abc import Iterable, Mapping
from json.encoder import encode_basestring as quoted

from harnessc.build.bundle import Bundle
from harnessc.write.lock import FORMAT
from harnessc_ir import Loss
from harnessc_targets.spec.outputs import File


def lock_text(bundle: Bundle, hashes: Mapping[str, str]) -> bytes:
    """Unchanged lines stand between any two hashes, so that branches which edit different assets merge."""
    files = (_file_entry(file, hashes[path]) for path, file in bundle.files.items())
    marketplace = bundle.source.marketplace and f'  "marketplace": {quoted(bundle.source.marketplace)},\n'
    return (
        f'{{\n  "format": {FORMAT},\n  "pack": {quoted(bundle.plan.pack.name)},\n  "bundle": {quoted(bundle.name)},\n'
        f'{marketplace}  "files": {{{_members(files)}}},\n  "losses": [{_members(map(_loss, bundle.losses))}]\n}}\n'
    ).encode()


def _file_entry(file: File, digest: str) -> str:
    ending = ',\n      "executable": true\n    }' if file.executable else "\n    }"
    return f'    {quoted(file.path)}: {{\n      "sha256": "{digest}",\n      "source": {quoted(file.source)}{ending}'


def _members(lines: Iterable[str]) -> str:
    text = ",\n".join(lines)
    return f"\n{text}\n  " if text else ""


def _loss(loss: Loss) -> str:
    return (
        f'    {{\n      "path": {quoted(loss.location.path)}, "line": {loss.location.line},\n'
        f'      "kind": "{loss.kind}", "asset": {quoted(loss.asset)}, "field": {quoted(loss.field)},\n'
        f'      "grade": "{loss.grade}", "message": {quoted(loss.message)}\n    }}'
    )
