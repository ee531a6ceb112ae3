"""Passages that only send the reader to another file, such as "See AGENTS.md"."""

import re

from harnessc.read.instructions.passages import Passage

_LONGEST = 300
_FILE = re.compile(r"(?<![\w./-])[\w./-]*(?:\.mdc?|\.cursorrules)\b|(?<=@)[\w./-]*\w")
# With any other word, a passage may hold an instruction of its own, and is sent.
_WORDS = frozenset(
    """a about agent agents ai all also always and any anything are as assistant assistants at be before by can
    canonical check claude code codebase codex coding complete consult contains context conventions copilot cursor
    defined detailed details development directory do document documentation doing everything file files find first
    folder follow for found from full gemini general github guidance guide guidelines has have here important in
    information instead instructions is it its live lives located look main maintained more moved must now of on our
    please primary project qwen read refer reference repo repository root rules s same see shared should single source
    specific start starting strictly the there these this to truth use uses we when with work working
    you your""".split()
)


def pointed_at(passage: Passage) -> list[str]:
    """The paths as they are written, if naming them is all that it does."""
    if len(passage.text) > _LONGEST or not passage.sentences:
        return []
    others = re.findall(r"\w+", _FILE.sub(" ", passage.text).lower())
    return _FILE.findall(passage.text) if _WORDS.issuperset(others) else []
