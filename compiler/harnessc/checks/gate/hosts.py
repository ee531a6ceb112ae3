"""The hosts that a text's URLs lead to."""

import re
from collections.abc import Iterator, Set
from itertools import pairwise

from harnessc.checks.check import quoted
from harnessc.checks.scan import Hit

# A scheme with its slashes (which JSON may escape), a link that inherits the scheme, or git's short form.
_START = re.compile(
    r"(?:https?|ftps?|wss?):[/\\]++|(?:git|ssh|rsync)://|(?:\]\(<?|\]: |(?:src|href)=[\"']?)//|\bgit@(?=[\w.-]++:)",
    re.IGNORECASE,
)
_AUTHORITY = re.compile(r"""[^\s/?#"`]*+""")
_PLACEHOLDER = re.compile(r"<[^<>]*+>|\$?(?<!\{)\{++[^{}]*+\}++|\$\w++|%[sd](?![0-9A-Fa-f])")
_HOST = re.compile(r"\[[0-9A-Fa-f:.]++(?:%\w++)?\]|(?:\*(?=\.))?[\w.%\u3002\uff0e\uff61-]*+")
_PLAIN_NAME = re.compile(r"(?!0x|\d++$)[\w-]*+")  # `http://2130706433` and `http://0x7f000001` are addresses.
_EXAMPLES = (".example.com", ".example.org", ".example.net")


def unlisted_hosts(allowed: Set[str], text: str) -> Iterator[Hit]:
    starts = [match.span() for match in _START.finditer(text)]
    for (start, end), (limit, _) in pairwise([*starts, (len(text), 0)]):
        authority = _matched(_AUTHORITY, text[end:limit])
        # A browser ends the host at a backslash, and curl does not.
        for reading in dict.fromkeys([authority, authority.partition("\\")[0]]):
            host = _matched(_HOST, _PLACEHOLDER.sub("", reading.rpartition("@")[2])).rstrip("._\u3002")
            name = host.lower()
            if name not in allowed and not name.endswith(_EXAMPLES) and not _PLAIN_NAME.fullmatch(name):
                yield Hit(start, host, f"the host {quoted(host)} is not on the allowlist")
                break


def _matched(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return match[0] if match else ""
