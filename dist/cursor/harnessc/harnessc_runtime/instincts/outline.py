"""What is kept of a tool call: its command or its path, and the kind of its failure. No output and no file's text."""

from __future__ import annotations

import re
from collections.abc import Mapping

from harnessc_runtime.lib import Any, secrets, state
from harnessc_runtime.lib.events import PATH_KEYS, SHELL_TOOLS

MAX_CHARS = 2_000
MAX_ERROR_CHARS = 200
_SCANNED_CHARS = 5_000
# What programs print when they could not do what was asked.
_COMPLAINTS = (
    r"command not found|: not found$|no such file or directory|is not recognized as|permission denied"
    r"|missing script|no module named|no rule to make|exit(?:ed with)? code:? [1-9]\d{0,2}"
    r"|^(?:npm )?(?:error|err!|fatal)(?=\W)"
)
_OTHER_CAUSES = r"timed out|connection refused|does not exist|(?-i:\b[A-Z][A-Za-z]{1,30}(?:Error|Exception)\b)"


def of_input(tool: str, given: Mapping[str, Any]) -> dict[str, str]:
    kept = {key: value for key in PATH_KEYS if isinstance(value := given.get(key), str)}
    if tool.lower() in SHELL_TOOLS and isinstance(given.get("command"), str):
        from harnessc_runtime.lib.stored_commands import without_bodies

        kept["command"] = without_bodies(given["command"])
    return {key: secrets.excerpt(value, MAX_CHARS) for key, value in kept.items()}


def of_result(tool: str, output: str, failed: object) -> dict[str, Any]:
    """`failed` is a bool if the harness reported it. Otherwise a shell call failed if its output complains.

    A failed command may have printed a file first, so the error is made of the known phrases alone, not their lines.
    """
    if failed is False or (failed is not True and tool != "Bash"):
        return {"failed": False}
    streams = [value for value in state.parse_line(output).values() if isinstance(value, str)]
    text = ("\n".join(streams) or output)[:_SCANNED_CHARS]
    if failed is not True and not re.search(f"(?im){_COMPLAINTS}", text):
        return {"failed": False}
    phrases = dict.fromkeys(each.lstrip(": ") for each in re.findall(f"(?im){_COMPLAINTS}|{_OTHER_CAUSES}", text))
    return {"failed": True, "error": "; ".join(phrases)[:MAX_ERROR_CHARS]}
