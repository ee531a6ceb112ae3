"""The shapes of well-known credentials: one table for the vault, the observations and the compiler's safety scan."""

from __future__ import annotations

import re

REDACTED = "[REDACTED]"

# Kind, the prefixes that start it at a word boundary, and what follows them. Searching for a literal prefix is many
# times quicker than trying a boundary at each character, and a pattern is compiled only once its prefix has been seen.
SHAPES = (
    ("provider-key", ("sk-", "SK-", "Sk-", "sK-"), r"[\w-]{16,}"),
    ("stripe-key", ("sk_live_", "rk_live_"), r"[A-Za-z0-9]{16,}"),
    ("github-token", ("ghp_", "gho_", "ghr_", "ghs_", "ghu_"), r"[A-Za-z0-9]{16,}"),
    ("github-token", ("github_pat_",), r"\w{16,}"),
    ("google-key", ("AIza",), r"[\w-]{16,}"),
    ("npm-token", ("npm_",), r"[A-Za-z0-9]{20,}"),
    ("huggingface-token", ("hf_",), r"[A-Za-z0-9]{20,}"),
    ("slack-token", ("xox",), r"[abprs]-[A-Za-z0-9-]{10,}"),
    ("aws-key", ("AKIA", "ASIA"), r"[A-Z0-9]{16,}"),
    ("private-key", ("BEGIN ",), r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-{5}[A-Za-z0-9+/=\s]*"),
    # Without the look-behind, "eyJ-eyJ-eyJ-..." would be scanned to its end once for each repeat.
    ("jwt", ("eyJ",), r"(?<!-eyJ)[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}"),
)

_LABELS = ("key", "token", "secret", "pass", "pwd", "auth", "credential", "cookie", "curl")
_LABELLED_VALUE = (
    r"(?i)((?:api[_-]?key|access[_-]?key|token|secret|passw(?:or)?d|authorization|credentials?|auth)"
    r"""["'\s:=]{1,8}(?:(?:bearer|basic|token|bot)\s{1,8})?)[\w\-/.+=~@!#%^*]{8,}"""
)
# Where the form leaves no doubt, a value of any length and with any characters. A reference to a variable is kept.
# None takes a backslash or starts at a closing quote, since the text may be JSON.
_VALUE = r"""(?!\$|["']\$)(?:"(?![,}\]])[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'=\\][^\s"'\\]*)"""
_CERTAIN_VALUES = (
    r"((?:[A-Z]_KEY|SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD)(?:_BASE)?=)" + _VALUE,
    r"(--pass(?:word|phrase)=)" + _VALUE,
    r"""(\bcurl [^\n|;&]{0,300}?(?<= )(?:-u|--user) ?["']?[^\s:"']{1,99}:)(?!\$)[^\s"'\\]+""",
    r"""(?i)(\bcookie: ?)[\w.-]{1,99}=[^\n"'\\]+""",
)
_URL_PASSWORD = r"(://[^\s/:@]{0,256}:)[^\s/@]{1,256}(?=@)"


def _spans(text: str) -> list[tuple[int, int, str]]:
    return sorted(
        (*match.span(), kind)
        for kind, prefixes, rest in SHAPES
        for prefix in prefixes
        if prefix in text
        for match in re.finditer(rf"{prefix}(?<![A-Za-z0-9]{prefix}){rest}", text, re.ASCII)
    )


def find_secrets(text: str) -> list[tuple[str, int]]:
    """The kind and character offset of each suspected credential, in order. Never the credential itself."""
    return [(kind, start) for start, _, kind in _spans(text)]


def redact(text: str, prose: bool = False) -> str:
    """Blank the known shapes, and also any value that is labelled as a credential or is a URL's password.

    In `prose`, a plain word after a label and a space is kept, as in "the auth middleware".
    """

    def blank(match: re.Match[str]) -> str:
        is_sentence = prose and re.fullmatch(r"[\w-]+ (?!.*\d)[\w/.-]+", match[0])
        return match[0] if is_sentence else match[1] + REDACTED

    kept, position = [], 0
    for start, end, _ in _spans(text):
        if start >= position:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    text = "".join(kept) + text[position:]
    lowered = text.lower()
    if any(label in lowered for label in _LABELS):
        for pattern in _CERTAIN_VALUES:
            text = re.sub(pattern, rf"\1{REDACTED}", text)
        text = re.sub(_LABELLED_VALUE, blank, text)
    if "://" in text and "@" in text:
        text = re.sub(_URL_PASSWORD, rf"\1{REDACTED}", text)
    return text
