"""Finding credentials by their shape, and blanking them: for the vault, the observations and the compiler's scans."""

from __future__ import annotations

import json
import re
from collections.abc import Container

from harnessc_runtime.lib import Any

REDACTED = "[REDACTED]"
_MARGIN = 2_000  # Redaction sees past a cut, or it would miss a secret that the cut shortens.

_ASSIGNED = r"""\\?["']?[ \t]{0,40}[=: ][ \t]{0,40}\\?["']?"""
# Up to the closing line, whatever quotes or line numbers stand between. If that is cut off, all that could be the key.
_KEY_BODY = r"(?:(?:[^-]|-(?!-{4})){0,20000}(?=-{5}END)|(?:[\w-]{8,9}: [\w,-]+|[A-Za-z0-9+/=\s\u2192]|\\+[nrt])*)"
# Kind, the prefixes that start it at a word boundary, and what follows them; a group marks the part that is secret.
# Searching for a literal prefix is many times quicker than trying a boundary at each character, and a pattern is
# compiled only once its prefix has been seen.
SHAPES = (
    ("provider-key", ("sk-", "SK-", "Sk-", "sK-"), r"[\w-]{16,}"),
    ("provider-key", ("gsk_", "xai-", "pplx-", "r8_"), r"[A-Za-z0-9]{32,}"),
    ("provider-key", ("tvly-", "nvapi-"), r"[\w-]{32,}"),
    ("stripe-key", ("sk_live_", "rk_live_", "sk_test_", "rk_test_"), r"[A-Za-z0-9]{16,}"),
    ("webhook-secret", ("whsec_",), r"[A-Za-z0-9+/]{24,}={0,2}"),
    ("github-token", ("ghp_", "gho_", "ghr_", "ghs_", "ghu_"), r"[A-Za-z0-9]{16,}"),
    ("github-token", ("github_pat_",), r"\w{16,}"),
    ("gitlab-token", ("glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"), r"[\w-]{20,}(?:\.\w+){0,2}"),
    ("google-key", ("AIza", "GOCSPX-"), r"[\w-]{16,}"),
    ("npm-token", ("npm_",), r"[A-Za-z0-9]{20,}"),
    ("pypi-token", ("pypi-",), r"(?:AgE[\w-]{20,}|[\w-]{85,})"),
    ("rubygems-key", ("rubygems_",), r"[0-9a-f]{48}"),
    ("docker-token", ("dckr_pat_", "dckr_oat_"), r"[\w-]{24,}"),
    ("huggingface-token", ("hf_",), r"[A-Za-z0-9]{20,}"),
    ("slack-token", tuple(f"xox{letter}-" for letter in "abcdeprs"), r"[A-Za-z0-9-]{10,}"),
    ("slack-token", ("xapp-",), r"\d-[A-Za-z0-9-]{20,}"),
    ("slack-webhook", ("services/T",), r"[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/([A-Za-z0-9]{20,})"),
    ("sendgrid-key", ("SG.",), r"[\w-]{22}\.[\w-]{43,}"),
    ("shopify-token", ("shpat_", "shpca_", "shppa_", "shpss_"), r"[0-9a-fA-F]{32,}"),
    ("digitalocean-token", ("dop_v1_", "doo_v1_", "dor_v1_"), r"[0-9a-f]{64}"),
    ("supabase-key", ("sbp_", "sb_secret_"), r"[\w-]{30,}"),
    ("linear-key", ("lin_api_",), r"[A-Za-z0-9]{32,}"),
    ("notion-token", ("ntn_",), r"[A-Za-z0-9]{40,}"),
    ("figma-token", ("figd_",), r"[\w-]{38,}"),
    ("sentry-token", ("sntrys_", "sntryu_"), r"[\w+/=]{40,}"),
    ("grafana-token", ("glsa_",), r"\w{40,}"),
    ("age-key", ("AGE-SECRET-KEY-1",), r"[A-Z0-9]{58}"),
    ("aws-key", ("AKIA", "ASIA"), r"[A-Z0-9]{16,}"),
    (
        "aws-secret",
        ("secret_access_key", "SECRET_ACCESS_KEY", "secret-access-key", "SecretAccessKey", "secretAccessKey"),
        _ASSIGNED + r"([A-Za-z0-9+/]{40,})",
    ),
    ("aws-secret", ("aws_session_token", "AWS_SESSION_TOKEN"), _ASSIGNED + r"([A-Za-z0-9+/=]{100,})"),
    ("azure-key", ("AccountKey=", "SharedAccessKey="), r"([A-Za-z0-9+/]{40,}={0,2})"),
    ("private-key", ("BEGIN ",), r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-{5}" + _KEY_BODY),
    # Without the look-behind, "eyJ-eyJ-eyJ-..." would be scanned to its end once for each repeat.
    ("jwt", ("eyJ",), r"(?<!-eyJ)[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}"),
)

_SHORTEST_WORD = 15  # That a prefix is part of in any shape. Prose has few such words, so they are quick to search.

# Too long or too regular to come about by chance in a real token.
_STAND_IN = (
    r"EXAMPLE|[Ee]xample|x{8}|X{8}|0{16}|(?i:placeholder|redacted|(?:^|[_-])your[_-]|[_-]here$)"
    r"|^[A-Za-z]+[_-](?=.*[A-Za-z]{3})(?:[a-z]{1,15}(?:[_-][a-z]{1,15})+|[A-Z]{1,15}(?:[_-][A-Z]{1,15})+)$"
)
_LABELS = ("key", "token", "secret", "pass", "auth", "credential")
# A long value after a label, whatever joins the two.
_LABELLED_VALUE = (
    r"(?i)((?:api[_-]?key|access[_-]?key|token|secret|passw(?:or)?d|authorization|credentials?|(?<!o)auth)"
    r"""["'\s:=]{1,8}(?:(?:bearer|basic|token|bot)\s{1,8})?)(?!--)[\w\-/.+=~@!#%^*]{8,}"""
)


class Encoded:
    """A value that is stored as JSON text inside a record, as ECC stores a tool's input."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _spans(text: str) -> list[tuple[int, int, str]]:
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_WORD])
    return sorted(
        (*match.span(match.lastindex or 0), kind)
        for kind, prefixes, rest in SHAPES
        for prefix in prefixes
        if prefix in long_words or (" " in prefix and prefix in text)
        for match in re.finditer(rf"{re.escape(prefix)}(?<![A-Za-z0-9]{re.escape(prefix)}){rest}", text, re.ASCII)
        if not (_has_no_key(match) if kind == "private-key" else re.search(_STAND_IN, match[match.lastindex or 0]))
    )


def _has_no_key(match: re.Match[str]) -> bool:
    """A manual shows the frame of a key around `...`, and a parser names its first line."""
    start = match.string.index("-----", match.start()) + 5
    body = match.string[start : start + 300].partition("-----END")[0]
    is_stand_in = re.search(r"""(?i)^["'`]|\.\.\.|[\u2026<{\[$*]|your|xxx""", body)
    return bool(is_stand_in) and not re.search(r"[A-Za-z0-9+/]{40}", body)


def find_secrets(text: str) -> list[tuple[str, int]]:
    """The kind and character offset of each suspected credential, in order. Never the credential itself."""
    return [(kind, start) for start, _, kind in _spans(text)]


def redact(text: str, prose: bool = False) -> str:
    """Blank the known shapes, and any value that a label, an option or its place in a URL marks as a credential.

    In `prose`, a plain word after a label and a space is kept, as in "the auth middleware".
    """
    from harnessc_runtime.lib.labelled import labelled_values

    def blank(match: re.Match[str]) -> str:
        is_sentence = prose and re.fullmatch(r"[\w-]+ (?!.*\d)[\w/.-]+", match[0])
        return match[0] if is_sentence else match[1] + REDACTED

    text = _blanked(text, [(start, end) for start, end, _ in _spans(text)])
    text = _blanked(text, [_with_shell_quotes(text, start, end) for start, end, _ in labelled_values(text)])
    lowered = text.lower()
    return re.sub(_LABELLED_VALUE, blank, text) if any(label in lowered for label in _LABELS) else text


def redacted(value: Any, prose: bool = False, stored: Container[str] = ()) -> Any:
    """`value` as it is stored. `prose` is for sentences, in which "the auth middleware" is no credential.

    The texts in `stored` were read from the file that is being written, and are not scanned again.
    """
    if isinstance(value, str):
        return value if value in stored else redact(value, prose)
    if isinstance(value, Encoded):
        return json.dumps(redacted(value.value, prose), ensure_ascii=False)
    if isinstance(value, dict):
        return {_redacted_key(str(key), prose): redacted(item, prose, stored) for key, item in value.items()}
    return [redacted(item, prose, stored) for item in value] if isinstance(value, (list, tuple)) else value


def _redacted_key(key: str, prose: bool) -> str:
    """A field's name is too short to be a token, and one such as `input_tokens` would have every pattern compiled."""
    return key if len(key) < 19 and key.isidentifier() else redact(key, prose)


def excerpt(text: str, limit: int, prose: bool = False) -> str:
    """The start of a text. Cut what is to be stored with this, since half a secret is not recognised."""
    return redact(text[: limit + _MARGIN], prose)[:limit]


def _with_shell_quotes(text: str, start: int, end: int) -> tuple[int, int]:
    is_quoted = text[max(start - 2, 0) : start] + text[end : end + 1] in ("=''", '=""')
    return (start - 1, end + 1) if is_quoted else (start, end)


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join(kept) + text[position:]
