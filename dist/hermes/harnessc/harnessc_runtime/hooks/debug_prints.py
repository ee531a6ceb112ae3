"""Points out debugging statements: as they are written, and again at the end of the turn if they are still there."""

from __future__ import annotations

import re

from harnessc_runtime.hooks import accumulator, inputs
from harnessc_runtime.lib import state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

# What only debugging uses. Python's `print` and Go's `fmt.Println` are how programs talk, and are left alone.
_STATEMENTS = {
    "javascript": r"(?<![\w.])console\.(?:log|debug)\(|^debugger;?$",
    "python": r"(?<![\w.])(?:breakpoint|i?pdb\.set_trace)\(\)",
    "go": r"(?<![\w.])(?:println|spew\.Dump)\(",
    "rust": r"\bdbg!\(",
}
_MEANT_TO_PRINT = ("/test/", "/tests/", "/__tests__/", "/__mocks__/", "/scripts/", ".test.", ".spec.", ".config.")
_MAX_CHARACTERS = 1 << 20
_MAX_LISTED = 10


def lines_in(path: str, source: str) -> list[int]:
    """The numbers of the lines that debug. `path` is relative to the project."""
    pattern = _STATEMENTS.get(accumulator.language(path))
    if not pattern or any(part in "/" + path for part in _MEANT_TO_PRINT):
        return []
    lines = enumerate(map(str.strip, source[:_MAX_CHARACTERS].split("\n")), 1)
    return [
        number for number, line in lines if not line.startswith(("//", "#", "/*", "*")) and re.search(pattern, line)
    ]


def after_edit(event: Event, call: Call) -> Verdict | None:
    for edit in inputs.edits(event):
        path = inputs.relative(inputs.text(edit, "file_path"), call.project)
        written = inputs.text(edit, "new_string") or inputs.text(edit, "content")
        if len(lines_in(path, written)) > len(lines_in(path, inputs.text(edit, "old_string"))):
            return Verdict(
                context=f"This edit adds a debugging statement to {inputs.shown(path)}. Remove it when done."
            )
    return None


def at_stop(event: Event, call: Call) -> Verdict | None:
    found = []
    for path in accumulator.take(call, "debug"):
        name = inputs.relative(path, call.project)
        found += [f"{inputs.shown(name)}:{number}" for number in lines_in(name, state.skim(path, _MAX_CHARACTERS))]
    more = f" and {len(found) - _MAX_LISTED} more" if len(found) > _MAX_LISTED else ""
    return Verdict(notice=f"Debugging statements remain at {', '.join(found[:_MAX_LISTED])}{more}.") if found else None
