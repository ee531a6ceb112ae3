"""What kind of file an edit is aimed at, and whether it deserves any leniency."""

from __future__ import annotations

import os
import stat

from harnessc_runtime.hooks import inputs

_INSTRUCTION_NAMES = (
    "claude.md agents.md agent.md gemini.md skill.md copilot-instructions.md .cursorrules .windsurfrules"
)
_INSTRUCTION_FOLDERS = {".claude", "agents", "commands", "skills", "rules", "hooks", ".cursor", ".codex", ".opencode"}
_CODE_EXTENSIONS = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".tsx", ".py", ".rb", ".go", ".rs", ".php", ".sh")
_SECRET_PREFIXES = (".env.", "id_rsa", "id_ed25519", "id_ecdsa", "id_dsa", "credentials", "secrets.")
_SENSITIVE_SEGMENTS = {"auth", "authn", "authz", "security", "secrets", "payment", "payments", "billing", "migrations"}


class EditedFile:
    def __init__(self, path: str, project: str) -> None:
        self.path = path
        self.name = os.path.basename(path)
        self.relative = inputs.relative(path, project)
        self.is_new = not os.path.lexists(path)
        self.kind = classify(_outside_worktree(self.relative, project).lower())
        self.restriction = _restriction(path, project)  # Why no search, sibling or cap lets it through; or "".

    @property
    def stem(self) -> str:
        """What a search for the file's users would contain."""
        stem = os.path.splitext(self.name.lower())[0]
        if self.kind != "test":
            return stem
        cuts = (stem.removesuffix(".test"), stem.removesuffix(".spec"), stem.removeprefix("test_"))
        return next((cut for cut in cuts if cut != stem), stem.removesuffix("_test"))


def classify(path: str) -> str:
    """The class of a lower-cased, project-relative path."""
    *folders, name = path.split("/")
    extension = os.path.splitext(name)[1]
    if (
        name in _INSTRUCTION_NAMES.split()
        or extension == ".mdc"
        or (extension in (".md", ".mdx", ".txt") and _INSTRUCTION_FOLDERS.intersection(folders))
        or (extension == ".md" and "instructions" in name and ".github" in folders)
    ):
        return "instruction"
    if (
        ".test." in name
        or ".spec." in name
        or name.endswith(("_test.py", "_test.go"))
        or (name.startswith("test_") and extension == ".py")
        or {"tests", "test", "__tests__"}.intersection(folders)
    ):
        return "test"
    if extension in (".md", ".mdx", ".txt", ".rst", ".adoc"):
        return "prose"
    is_env = name == ".env" or (name.startswith(".env.") and extension not in _CODE_EXTENSIONS)
    return "config" if is_env or extension in (".json", ".jsonc", ".yaml", ".yml", ".toml", ".ini") else "code"


def _outside_worktree(relative: str, project: str) -> str:
    parts = relative.split("/")
    in_worktree = parts[:2] == [".claude", "worktrees"] and os.path.exists(os.path.join(project, *parts[:3], ".git"))
    return "/".join(parts[3:]) if in_worktree else relative


def _is_sensitive(relative: str) -> bool:
    segments = relative.lower().split("/")
    name = segments[-1]
    return (
        name in (".env", ".netrc", ".pgpass")
        or name.startswith(_SECRET_PREFIXES)
        or name.endswith((".pem", ".key", ".p12", ".pfx"))
        or bool(_SENSITIVE_SEGMENTS.intersection(segments))
        or "/.github/workflows/" in "/" + relative.lower()
        or (segments[-2:-1] == [".claude"] and name.startswith("settings.") and name.endswith(".json"))
    )


def _restriction(path: str, project: str) -> str:
    try:
        real = inputs.relative(os.path.realpath(path), os.path.realpath(project))
        if _is_sensitive(inputs.relative(path, project)) or _is_sensitive(real):
            return "a sensitive path"
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, ValueError):
        return "a path that cannot be inspected"
    return "hard-linked" if stat.S_ISREG(status.st_mode) and status.st_nlink > 1 else ""
