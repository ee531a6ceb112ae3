"""Keeping a committed bundle whole in a clone whose git turns line ends into CRLF."""

from collections.abc import Iterable

from harnessc_targets.spec.outputs import File

_ATTRIBUTES = b"# A script whose line ends git has changed no longer runs.\n* -text\n"


def is_a_script(path: str, content: bytes) -> bool:
    """One that does not run with CRLF line ends."""
    return content.startswith(b"#!") or path.endswith((".sh", ".bash", ".zsh"))


def needs_exact_bytes(file: File) -> bool:
    return is_a_script(file.path, file.content) or (b"\r\n" in file.content and b"\0" not in file.content)


def git_attributes(files: Iterable[File]) -> list[File]:
    return [File(".gitattributes", _ATTRIBUTES)] if any(map(needs_exact_bytes, files)) else []
