"""Keeping committed files whole in a clone whose git turns line ends into CRLF."""

from collections.abc import Iterable

from harnessc_targets.spec.outputs import File

ATTRIBUTES = ".gitattributes"
PROGRAMS = (".js", ".cjs", ".mjs", ".ts", ".py", ".sh", ".rb", ".jar", ".wasm")
_KEEP_A_BUNDLE = b"# A script whose line ends git has changed no longer runs.\n* -text\n"
KEEP_AN_INSTALL = b"# Written by harnessc. A script does not run if git changes its line ends.\n* -text\n"
# What reads these takes either line end.
_TOLERANT = (
    ATTRIBUTES,
    ".gitignore",
    *".md .mdc .json .jsonc .toml .rules .yaml .yml .html .css .svg .py .js .mjs .cjs .ts".split(),
)


def with_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n") if b"\r" in content else content  # One byte is far quicker to look for.


def is_a_script(path: str, content: bytes) -> bool:
    """One that does not run with CRLF line ends."""
    return content.startswith(b"#!") or path.endswith((".sh", ".bash", ".zsh"))


def may_serve_a_script(path: str, content: bytes) -> bool:
    """A file of an unknown kind may be a script too, or a list that a script reads."""
    return is_a_script(path, content) or not path.lower().endswith(_TOLERANT)


def needs_exact_bytes(file: File) -> bool:
    content = file.content
    return is_a_script(file.path, content) or (len(with_lf(content)) < len(content) and b"\0" not in content)


def git_attributes(files: Iterable[File]) -> list[File]:
    """For a bundle."""
    return [File(ATTRIBUTES, _KEEP_A_BUNDLE)] if any(map(needs_exact_bytes, files)) else []
