"""What should not be in the text of a pack."""

import re
from collections.abc import Callable, Iterable, Iterator

from harnessc.checks import scan
from harnessc.checks.check import Finding, Subject, quoted
from harnessc.checks.scan import Hit
from harnessc_runtime.secrets import find_secrets

REVOKE = "revoke it, and refer to a variable such as ${API_KEY} instead"
SPELL_OUT = "delete it, or write it as an escape"
USE_TILDE = "write ~ or a path from the project's root"

_CREDENTIAL_KEY = r"(?i)(?:token|secret|passw(?:or)?d|[_-]key|apikey|authorization)$"
_CREDENTIAL_VALUE = r"(?i)(?!.*(?:your|example|xxxx))(?:\w+ )?(?=.*\d)[\w+=-][\w+/=.-]{15,}"
# Names that stand for anyone, and the accounts of common images and CI machines.
_NOBODY = frozenset(
    "user username user-name user_name you your yourname your-name your_name your-user your_user youruser yourusername "
    "your-username your_username me myuser name someone example foo test dev developer shared public default all "
    "app appuser node ubuntu runner vscode linuxbrew ec2-user nonroot deploy jovyan".split()
)


def secret(subject: Subject) -> Iterator[Finding]:
    """A file holds what looks like a credential.

    Bundles copy it, and the model reads it. The check knows the shapes of common API keys, tokens, private keys and
    JWTs, in assets, partials, text files beside skills, hooks files, hookify rules and MCP configurations. It also
    reports a long literal under an MCP server's `*_TOKEN`, `*_KEY` or `Authorization`. It never prints the value.
    """
    yield from _found(subject, scan.may_hold_secret, scan.secrets, REVOKE)
    for server in subject.pack.mcp_servers:
        for key, value in (*server.env.items(), *server.headers.items()):
            if re.search(_CREDENTIAL_KEY, key) and re.fullmatch(_CREDENTIAL_VALUE, value) and not find_secrets(value):
                message = f"{quoted(key)} of server {quoted(server.name)} is written out, and looks like a credential"
                yield Finding(server.location, message, REVOKE)


def hidden_character(subject: Subject) -> Iterator[Finding]:
    """A file holds an invisible, control or bidirectional character.

    The model reads text that a reviewer cannot see, or sees in another order. Joiners and selectors within emoji, and
    the joiners and direction marks that Arabic, Hebrew, Indic and Thai text needs, are not reported.
    """
    return _found(subject, scan.may_hide_characters, scan.hidden_characters, SPELL_OUT)


def personal_path(subject: Subject) -> Iterator[Finding]:
    """A file names one person's home folder, such as `/Users/ada` or `C:\\Users\\ada`.

    The path exists on no other machine, and gives away a user name. Stand-ins such as `/home/user` pass.
    """

    def of_a_person(text: str) -> Iterator[Hit]:
        return (hit for hit in scan.home_paths(text) if hit.excerpt.lower() not in _NOBODY)

    return _found(subject, scan.may_name_a_home, of_a_person, USE_TILDE)


def _found(
    subject: Subject, is_suspect: Callable[[bytes], bool], search: Callable[[str], Iterable[Hit]], help: str
) -> Iterator[Finding]:
    for path, content in subject.texts.items():
        if is_suspect(content):
            text = scan.as_text(content)
            for hit, location, _ in scan.located(path, text, search(text)):
                yield Finding(location, hit.message, help)
