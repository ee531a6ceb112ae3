"""Markdown from which Claude Code can start nothing, however its header and its placeholders are parsed.

Nothing is parsed here, because any difference from Claude Code's parser would let something through.
"""

import re

_BANG, _MARK = "\N{INVERTED EXCLAMATION MARK}", "\N{CURRENCY SIGN}"
# Claude Code ends a header at this line or before it.
_HEADER = re.compile(r"\A[\s\ufeff]*+---\s*+.*?(?:^---[ \t\r]*$|\Z)", re.DOTALL | re.MULTILINE)
_JOINED_LINE = r"(?:\\[\r\n]\s*+)*+"
_KEYS = "|".join(_JOINED_LINE.join(key) for key in ("hooks", "mcpServers", "mcp_servers", "mcp-servers"))
# Through an anchor any value can become a key, so the word is marked wherever it stands alone.
_PROGRAM_KEY = re.compile(rf"^(?:name|agent): [\w-]+\r?$|((?<![\w/-])(?:{_KEYS})(?![\w/-]))", re.I | re.MULTILINE)
_ESCAPED_LETTER = re.compile(r"\\(?=(?:x|u00|U000000)[4-7][0-9a-fA-F])")


def inert(text: str) -> str:
    """Inline shell needs an exclamation mark, and a header starts programs under `hooks` and `mcpServers`."""
    return _HEADER.sub(_inert_header, text).replace("!", _BANG)


def as_written(text: str) -> str:
    """For comparing what a harness shows of an inert file."""
    return text.replace(_BANG, "!").replace(_MARK, "")


def _inert_header(header: re.Match[str]) -> str:
    text = _ESCAPED_LETTER.sub(_MARK, header[0])
    return _PROGRAM_KEY.sub(lambda match: match[0] + _MARK * bool(match[1]), text)
