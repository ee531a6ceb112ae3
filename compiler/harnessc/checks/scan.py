"""Searching text for credentials, hidden characters and home folders, in time proportional to its length."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from harnessc.checks.check import quoted
from harnessc.read.syntax.hits import Hit
from harnessc_runtime.lib.secrets import SHAPES, find_secrets

_HIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u2028-\u202e"
    r"\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_VISIBLE_ASCII = b"\t\n\r" + bytes(range(0x20, 0x7F))
# Each run of such characters that ordinary text has, with the character before it and the one after.
_ORDINARY = (
    r"[^\x00-\x7f][\ufe00-\ufe0f\U000e0100-\U000e01ef].?",  # One selector picks a form of an emoji or ideograph.
    r"[0-9#*]\ufe0f\u20e3",  # A keycap.
    r"[\u2190-\u2bff\U0001f000-\U0001faff]\ufe0f?\u200d[\u2190-\u2bff\U0001f000-\U0001faff]",  # Joined emoji.
    r"\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f.?",  # England, Scotland and Wales.
    r"[\u0590-\u109f\u1780-\u18af][\u180e\u200c\u200d].?",  # Arabic and Indic scripts shape letters with joiners.
    r"[\u0e00-\u109f\u1780-\u17ff]\u200b.?",  # Thai and its neighbours mark the end of a word.
)
_DIRECTION_MARKS = ("\u061c", "\u200e", "\u200f")
_RIGHT_TO_LEFT = r"[\u0590-\u061b\u061d-\u08ff]"

_HOME = re.compile(r"[\\/](home|(?i:users))[\\/]{1,4}+(\w[\w.-]{0,63})")
_DRIVE = r"(?<![A-Za-z])[A-Za-z]:[\\/]{0,3}\Z"
# What may stand before `/home` in a path from the root, unlike `src/home` or `example.com/home`.
_ROOT = r"(?:(?<![\w.~/\\)}>\]-])|(?<=//)|(?<=\s-[A-Za-z])|(?<=\\n))(?:/(?:mnt/|cygdrive/)?[A-Za-z]|/var|/usr)?\\?\Z"
# What stands before a bundler's alias or the route of a page. After an option, `@` names a file, as in `curl -d @FILE`.
_NO_FILE = r"""(?:(?<!-\w )(?<!data )(?<!binary )["'`]@|\S#|\b(?:href|to)=["']|\b(?:GET|POST|PUT|PATCH|DELETE) )\Z"""
_PAGE = r"index|.*\.(?:html?|[jt]sx?|vue|css|php|png|svg)"
_UNIX_HOME = re.compile(rb"/(?:home|Users|(?<=:/)(?i:users))[/\\]")
_WINDOWS_HOME = re.compile(rb"\\(?i:users)[/\\]")
_TOKEN = re.compile(r"[\w.-]{0,200}")
# Each prefix of a credential has one of a few uncommon characters. Folded into two, they are found in two passes.
_FOLD = bytes.maketrans(b"_GJKT", b"-IIII")
_ANCHORS = "-I"


def secrets(text: str) -> Iterator[Hit]:
    for kind, offset in find_secrets(text):
        token = _TOKEN.match(text, offset)
        yield Hit(offset, token[0] if token else "", f"this looks like a credential ({kind})")


def may_hold_secret(content: bytes) -> bool:
    folded = content.translate(_FOLD)
    return any(pattern.search(folded) for pattern in _prefix_patterns())


@cache
def _prefix_patterns() -> list[re.Pattern[bytes]]:
    by_anchor = defaultdict(list)
    for prefix in (prefix.encode().translate(_FOLD).decode() for _, prefixes, _ in SHAPES for prefix in prefixes):
        at = next(prefix.index(char, 1) for char in _ANCHORS + prefix if char in prefix[1:])
        by_anchor[prefix[at]].append((prefix[:at], prefix[at + 1 :]))
    return [re.compile(_around(anchor, parts).encode()) for anchor, parts in by_anchor.items()]


def _around(anchor: str, parts: list[tuple[str, str]]) -> str:
    """Sorted by the character before the anchor, most places are spared the trial of each prefix."""
    by_last = defaultdict(list)
    for head, tail in parts:
        by_last[head[-1]].append(f"(?<={head}{anchor})(?<![A-Za-z0-9]{head}{anchor}){re.escape(tail)}")
    groups = (f"(?<={last}{anchor})(?:{'|'.join(each)})" for last, each in by_last.items())
    is_long = r"(?=[A-Za-z0-9+/-]{10})" if anchor == "-" else ""  # Unlike most words with a hyphen.
    return f"{anchor}{is_long}(?<=[{''.join(by_last)}]{anchor})(?:{'|'.join(groups)})"


def hidden_characters(text: str) -> Iterator[Hit]:
    is_ordinary = re.compile("|".join(_ORDINARY), re.DOTALL).fullmatch
    for run in _HIDDEN.finditer(text):
        start, end = run.span()
        if run[0] in _DIRECTION_MARKS and re.search(_RIGHT_TO_LEFT, text[max(start - 40, 0) : end + 40]):
            continue
        if not is_ordinary(text[max(start - 1, 0) : end + 1]):
            name = f"U+{ord(run[0][0]):04X} {unicodedata.name(run[0][0], '')}".strip()
            more = f", and {len(run[0]) - 1:,} more" if len(run[0]) > 1 else ""
            yield Hit(start, run[0], f"there is an invisible character here: {name}{more}")


def may_hide_characters(content: bytes) -> bool:
    return bool(_HIDDEN.search(content.translate(None, _VISIBLE_ASCII).decode(errors="replace")))


def home_paths(text: str) -> Iterator[Hit]:
    """The excerpt is the user's name."""
    for match in _HOME.finditer(text):
        at, name = match.start(), match[2].rstrip(".")
        if re.fullmatch(_PAGE, name) or re.compile(_NO_FILE).search(text, max(at - 12, 0), at):
            continue
        starts = (_DRIVE, _ROOT) if match[0].startswith(("/home", "/Users")) else (_DRIVE,)
        roots = (re.compile(start).search(text, max(at - 12, 0), at) for start in starts)
        if root := next(filter(None, roots), None):
            path = text[root.start() : match.start(2)] + name
            yield Hit(root.start(), name, f"{quoted(path)} is one person's home folder")


def may_name_a_home(content: bytes) -> bool:
    return bool(_UNIX_HOME.search(content) or (b"\\" in content and _WINDOWS_HOME.search(content)))
