"""Credentials that have no shape of their own, and are known by their place: after a name, an option or a URL's user.

The text may be a command, a config file, or either of them inside JSON. Patterns are compiled only when needed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

# Whatever stands under a name that ends in one of these is a credential.
_CERTAIN = (
    r"(?:pass(?:word|wd|phrase|code)|secret|token|(?:^|_)(?:pass|pw|pat|jwt|bearer|authorization|cookie)|_pwd"
    r"|(?:api|access|secret|private|auth|license|subscription|signing|encryption|master|admin|app|role|account)_?key"
    r")(?:_base|_value|_?\d+)?$"
)
# Under these, only a value that looks generated is: `AUTH=none`, `sort_key=name` and `TOKEN_LIMIT=9` are not.
_POSSIBLE = r"(?:^|_)(?:keys?|tokens?|secrets?|passwords?|auth|credentials?|creds|sig|signature|session|pwd)(?:_|$)"
# Names that say something about a credential, and do not hold one.
_ABOUT = (
    r"^(?:no|ask|use|with|is|has|max|min|num|skip|enable|disable|allow|require|show)_"
    r"|(?:^|_)(?:public|publishable|page|next|eos|bos|pad)_(?:key|token)$"
    r"|_(?:id|file|path|dir|url|uri|endpoint|host|domain|name|env|var|arn|mode|type|method|header|prefix|address)$"
)
_LOOKUP = r"(?:sort|project|space|team|issue|cache|primary|foreign|partition|routing|object|s3|hot|idempotency)_key$"
_HINTS = ("key", "token", "secret", "pass", "pw", "pat", "jwt", "bearer", "auth", "cred", "cookie", "sig", "session")

# In a list, in a YAML block, or on a command line.
_NEXT_WORD = r"""(?:(?:\\?["'])?(?:,\s{0,80}(?!\s)|\r?\n[ \t]{0,80}- )|[ \t]{1,80}(?:\\\n\s{0,80})?)"""
_NAME = (
    r"(?<![\w.-])(?<!\$\{)(?:"
    r"""([\w.-]{1,80})(?:\\?["'])?[ \t]{0,40}(?::=|=>|=(?!=)|:(?![:/]))(?:(?<![\w"']=)[ \t]{1,40})?"""
    rf"""|(--?\w[\w.-]{{0,80}}){_NEXT_WORD}(?!\\?["']?-))"""
)
_SCHEME = r"(?:(?i:bearer|basic|token|bot|api-?key)[ \t]{1,8})?"
# A quote that is followed by a comma or bracket closes a string, so it starts no value.
_VALUE = (
    rf"""\\"{_SCHEME}([^"\n]{{1,2000}}?)\\"|"(?![,}}\]]){_SCHEME}((?:[^"\\\n]|\\.){{1,2000}})"|"""
    rf"""'(?![,}}\]]){_SCHEME}([^'\n]{{1,2000}})'|(?:\\?["'](?![,}}\]]))?{_SCHEME}([^\s"'`\\=,;|&)}}\]][^\s"'`\\]*)"""
)
_NO_VALUE = r"\$[{(A-Za-z_]|\$\d$|[{\[<>]|(?:true|false|null|None|Bearer|Basic)[,;)}\]]*$"
_DEFAULT = r"\$\{(\w{1,80}):?[-=]([^${}\n]{1,2000})\}"
_NOT_A_WORD = r"""(?=[^\s"'`]{0,200}[\d@#%^*+=])"""
# A word that the text has in lower case, what the credential is, and a pattern whose last group is the credential.
_FORMS = (
    ("@", "password", r"""://(?:(?:\$\{[^\s/@}]{1,256}\}|[^\s/:@"$]{0,256}):([^\s/"]{1,256})|([\w-]{20,256}))@"""),
    ("@tcp(", "password", r"""(?<=\w):([^\s"':]{1,256})@tcp\("""),
    ("oracle:", "password", r"""oracle:\w{1,8}:\w{1,99}/([^\s"'@]{1,256})@"""),
    ("sqlplus", "password", r"""sqlplus(?:\W{1,8}-\w{1,9}){0,4}\W{1,8}\w{1,99}/([^\s"'@]{1,256})"""),
    ("identified", "password", r"""(?i)identified (?:with \w{1,40} )?by \\?["']([^"'\n]{1,256})"""),
    ("password '", "password", r"""(?i)\bpassword '([^'\n]{1,256})'"""),
    ("htpasswd", "password", r"""htpasswd -\w{0,8}b\w{0,8}(?: [^\s|;&]{1,256}){1,4} ([^\s|;&"]{1,256})"""),
    (" is ", "password", rf"""(?i)(?:pass(?:word|phrase)|token|key|secret) is ["'`]?{_NOT_A_WORD}([^\s"'`]{{4,}})"""),
    # Hosted servers and webhooks are often opened by a long random step in their address.
    *(
        (word, "token", rf"{word}[\w./-]{{0,99}}/((?=[\w-]{{0,40}}[A-Z])(?=[\w-]{{0,40}}\d)[\w-]{{32,}}={{0,2}})")
        for word in ("/mcp", "/webhook")
    ),
)

# A word that the command has, the program, and its option for a password, up to where the value starts.
_USER = r"""["']?[^\s:"']{0,99}"""
_OPTIONS = (
    ("mysql", r"mysql\w{0,12}", r"-p(?!\d+:\d)"),  # After a space comes the database, and the password is asked for.
    ("mariadb", r"mariadb[\w-]{0,12}", r"-p(?!\d+:\d)"),
    ("login", r"login", rf"-p(?:=|{_NEXT_WORD})?"),
    ("sshpass", r"sshpass(?=\W{1,8}(?:v\W{1,8})?p)", rf"-p{_NEXT_WORD}?"),
    ("mongo", r"mongo(?:sh|dump|restore|export|import)?", rf"-p{_NEXT_WORD}?(?!\W{{0,4}}\d+:\d)"),
    ("-cli", r"(?:redis|valkey)-cli", rf"-a{_NEXT_WORD}"),
    ("sqlcmd", r"sqlcmd", rf"-P{_NEXT_WORD}?"),
    ("mosquitto", r"mosquitto_[ps]ub", rf"-P{_NEXT_WORD}"),
    ("ldap", r"ldap(?:search|add|modify|delete|whoami)", rf"-w{_NEXT_WORD}"),
    ("zip", r"(?:un)?zip", rf"-P{_NEXT_WORD}"),
    ("curl", r"curl", rf"(?:-[a-zA-Z]{{0,4}}u|-U|--(?:proxy-)?user)(?:=|{_NEXT_WORD})?{_USER}:"),
    ("secret", r"secret\W{1,8}set", rf"(?:--body|-b)(?:=|{_NEXT_WORD})"),
    ("mcp", r"[\w-]{0,40}mcp[\w-]{0,40}(?=.{0,500}[\s\"']-u\b)", rf"-p{_NEXT_WORD}(?!\W{{0,4}}[\d:]+\b)"),
    ("smbclient", r"smbclient", rf"-U{_NEXT_WORD}?{_USER}%"),
)
_REST_OF_COMMAND = r"""(?![\w./:=-])(?:\\\n|[,\[]\r?\n|\n[ \t]+(?=- |args:)|'[^'\n]{0,500}'|[^\n|;&])*"""


def words_of(name: str) -> str:
    """`clientSecret`, `--client-secret` and `CLIENT_SECRET` are all `client_secret`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", "_", name).strip("_").lower()


def marks_credential(name: str, value: str) -> bool:
    """Whether `value` is a credential, given that it stands under `name`."""
    words = words_of(name)
    if re.search(_ABOUT, words):
        return False
    if re.search(_CERTAIN, words) or (name.isupper() and words.endswith("_key") and not re.search(_LOOKUP, words)):
        return True
    is_generated = r"(?=.*\d)(?=.*[A-Za-z])[\w+][\w+/=%.,:-]{11,}|\w+[:/](?=.*\d)[^\s/]{3,}"
    return name == "Pwd" or bool(re.search(_POSSIBLE, words) and re.fullmatch(is_generated, value[:200]))


def labelled_values(text: str) -> Iterator[tuple[int, int, str]]:
    """The start and end of each such value, and its name. A reference to a variable is none."""
    lowered = text.lower()
    if any(hint in lowered for hint in _HINTS):
        yield from _after_names(text)
    for word, program, option in _OPTIONS:
        for command in re.finditer(rf"(?<![\w.-]){program}{_REST_OF_COMMAND}", text) if word in text else ():
            yield from _after_option(command, option, only_first=word == "sshpass")
    for word, name, form in _FORMS:
        for found in re.finditer(form, text) if word in lowered else ():
            if span := _literal(text, *found.span(found.lastindex or 0), is_quoted=False):
                yield (*span, name)
    for default in re.finditer(_DEFAULT, text) if "${" in text else ():
        if marks_credential(default[1], default[2]):
            yield (*default.span(2), default[1])


def _after_names(text: str) -> Iterator[tuple[int, int, str]]:
    position = 0
    for label in re.finditer(_NAME, text):
        name, start = label[1] or label[2], label.end()
        if start < position or not any(hint in name.lower() for hint in _HINTS):
            continue
        if not marks_credential(name, _text_at(text[start : start + 200])):
            continue
        before = text[max(label.start() - 1, 0) : label.start()]
        ends = r"""[^\n"'\\]*""" if name.lower() == "cookie" else r"""[^\s"'`\\&#)]*""" if before in ("?", "&") else ""
        if span := _value_at(text, start, ends):
            position = span[1]
            yield (*span, name)


def _after_option(command: re.Match[str], option: str, only_first: bool) -> Iterator[tuple[int, int, str]]:
    position = 0
    for given in re.finditer(rf"""(?<=[\s"']){option}(?!\\?["']?-)""", command[0]):
        start = command.start() + given.end()
        if start >= position and (span := _value_at(command.string, start)):
            position = span[1]
            yield (*span, "password")
        if only_first:  # The rest is another command, with options of its own.
            return


def _text_at(text: str) -> str:
    value = re.match(_VALUE, text)
    return value[value.lastindex or 0].partition("&")[0] if value else ""


def _value_at(text: str, start: int, unquoted: str = "") -> tuple[int, int] | None:
    is_quoted = text.startswith(('"', "'", "\\"), start)
    pattern = unquoted if unquoted and not is_quoted else _VALUE
    # A value that is passed over is read again for each label inside it, so only its start is looked at first.
    value = re.compile(pattern).match(text, start, start + 40)
    if not value or not value[0]:
        return None
    if is_quoted or not re.match(_NO_VALUE, value[value.lastindex or 0]):
        value = re.compile(pattern).match(text, start) or value
    return _literal(text, *value.span(value.lastindex or 0), is_quoted)


def _literal(text: str, start: int, end: int, is_quoted: bool) -> tuple[int, int] | None:
    """The part of a value that is written out: all of it, a variable's default, or none."""
    if default := re.compile(_DEFAULT).match(text, start):
        return default.span(2)
    is_reference = re.match(r"\$[{(A-Za-z_]|\[REDACTED\]" if is_quoted else _NO_VALUE, text[start:end])
    return None if is_reference else (start, end)
