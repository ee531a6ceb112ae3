"""The hosts that a text's URLs lead to."""

import re
from collections.abc import Iterator, Set
from itertools import pairwise

from harnessc.checks.check import quoted
from harnessc.read.syntax.hits import Hit

# A scheme with its slashes (which JSON may escape), a link that inherits the scheme, or git's short form.
_START = re.compile(
    r"(?:https?|ftps?|wss?):[/\\]++|(?:\]\(<?|\]: |(?:src|href)=[\"']?)//|\bgit@(?=[\w.-]++:)"
    r"|(?<![a-z0-9])(?P<other>[a-z][a-z0-9]{0,30}+):(?:\\?/){2}",
    re.IGNORECASE,
)
# After these comes a file, a program or an item of one, and no host.
_LOCAL_SCHEMES = frozenset(
    "file sqlite unix vscode cursor chrome extension app content resource res user ui op".split()
)
_ITEM = re.compile(r"\d{1,7}|[\w.-]+\.(?:json|txt|html|md|ya?ml|csv|pdf|png)")  # As in an MCP server's `notes://a.txt`.
# A service in the domain that is reserved for private use says no more than a name without a dot, and names no owner.
_PRIVATE_NAME = re.compile(r"[\w-]+\.internal")
# An XML namespace or a schema's dialect is a name in the form of a URL, and nothing fetches it.
_DECLARES_NAMESPACE = re.compile(r"""\bxmlns(?::[\w.-]++)? ?= ?\\?["']\Z""")
_STANDARD_NAME = re.compile(
    r"www\.w3\.org/(?:(?:199\d|200\d|XML)/|Graphics/SVG/1|TR/\w++/DTD/)|schemas\.(?:openxmlformats\.org|microsoft\.com)/"
    r"|json-schema\.org/draft[\w/-]*schema"
)
_AUTHORITY = re.compile(r"""[^\s/?#"`]*+""")
_PLACEHOLDER = re.compile(r"<[^<>]*+>|\$?(?<!\{)\{++[^{}]*+\}++|\$\w++|%[sd](?![0-9A-Fa-f])")
_HOST = re.compile(r"\[[0-9A-Fa-f:.]++(?:%\w++)?\]|(?:\*(?=\.))?[\w.%\u3002\uff0e\uff61-]*+")
_PLAIN_NAME = re.compile(r"(?!0x|\d++$)[\w-]*+")  # `http://2130706433` and `http://0x7f000001` are addresses.
_EXAMPLES = (".example.com", ".example.org", ".example.net")


def unlisted_hosts(allowed: Set[str], text: str) -> Iterator[Hit]:
    for match, following in pairwise([*_START.finditer(text), None]):
        if match and not _names_no_host(match):
            authority = _matched(_AUTHORITY, text[match.end() : following.start() if following else len(text)])
            for host in _hosts(authority, is_web=not match["other"]):
                name = host.lower()
                if name not in allowed and not name.endswith(_EXAMPLES) and not _PLAIN_NAME.fullmatch(name):
                    yield Hit(match.start(), host, f"the host {quoted(host)} is not on the allowlist")
                    break


def _names_no_host(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    return (match["other"] or "").lower() in _LOCAL_SCHEMES or bool(
        _DECLARES_NAMESPACE.search(text, max(start - 60, 0), start) or _STANDARD_NAME.match(text, match.end())
    )


def _hosts(authority: str, is_web: bool) -> Iterator[str]:
    # A browser ends the host at a backslash, and curl does not.
    for reading in dict.fromkeys([authority, authority.partition("\\")[0]]):
        places = _PLACEHOLDER.sub("", reading.rpartition("@")[2])
        for place in [places] if is_web else places.split(","):  # A database's URL may list several.
            host = _matched(_HOST, place).rstrip("._\u3002")
            if is_web or not (_ITEM.fullmatch(host) or _PRIVATE_NAME.fullmatch(host)):
                yield host


def _matched(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return match[0] if match else ""
