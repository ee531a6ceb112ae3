"""What people write for Cursor, beyond what its tables write."""

from collections.abc import Iterator
from typing import Any

from harnessc_ir import Kind
from harnessc_targets.spec.backwards import AssetFolder, Backwards, ServerPlace
from harnessc_targets.spec.layout import Scope


def _agent(header: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """A plugin says in one way what a project says in another."""
    if header.get("permissionMode") == "readonly":
        del header["permissionMode"]
        header["readonly"] = True
    yield from ()


BACKWARDS = Backwards(
    folders=(AssetFolder(Kind.SKILL, ".cursor/skills"),),
    nested=(Kind.RULE,),
    pack_suffixes={
        Kind.RULE: (".md", ".markdown"),
        Kind.AGENT: (".mdc", ".markdown"),
        Kind.COMMAND: (".mdc", ".markdown", ".txt"),
    },
    server_files={Scope.BUNDLE: (ServerPlace(".mcp.json"),)},
    uncarried={Scope.PROJECT: (".cursorignore",)},
    limits=frozenset(".cursorignore beforeShellExecution beforeMCPExecution beforeReadFile subagentStart".split()),
    manifest_keys={"skills": Kind.SKILL, "agents": Kind.AGENT, "commands": Kind.COMMAND, "rules": Kind.RULE},
    link_prefix="mdc:",
    variables={"${userHome}": "${HOME}", "${pathSeparator}": "/", "${/}": "/"},
    translate={Kind.AGENT: _agent},
)
