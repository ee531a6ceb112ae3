"""What should not be in the text of a pack."""

from collections.abc import Callable, Iterable, Iterator

from harnessc.checks import scan
from harnessc.checks.check import Defect, Subject
from harnessc.checks.credentials import in_server
from harnessc.read.syntax.hits import Hit, as_text, located

REVOKE = "revoke it, and refer to a variable such as ${API_KEY} instead"
SPELL_OUT = "delete it, or write it as an escape"
USE_TILDE = "write ~ or a path from the project's root"

# Names that stand for anyone, and the accounts of common images and CI machines.
_NOBODY = frozenset(
    "user username user-name user_name you your yourname your-name your_name your-user your_user youruser yourusername "
    "your-username your_username me myuser name someone example foo test dev developer shared public default all "
    "app appuser node ubuntu runner vscode linuxbrew ec2-user nonroot deploy jovyan".split()
)


def secret(subject: Subject) -> Iterator[Defect]:
    """A file holds what looks like a credential.

    Bundles copy it, and the model reads it. The check knows the shapes of common API keys, tokens, private keys and
    JWTs, in assets, partials, text files beside skills, hooks files, hookify rules, MCP configurations and the scripts
    that bundles carry. Placeholders such as `sk-your-key-here` pass. It also reports what `literal-credential` would
    refuse in a server that is not selected, or is installed at user scope. It never prints the value.
    """
    yield from _found(subject, scan.may_hold_secret, scan.secrets, REVOKE)
    for server in subject.pack.mcp_servers if subject.carried is None else ():
        yield from in_server(server, with_shapes=False)


def hidden_character(subject: Subject) -> Iterator[Defect]:
    """A file holds an invisible, control or bidirectional character.

    The model reads text that a reviewer cannot see, or sees in another order. Joiners and selectors within emoji, and
    the joiners and direction marks that Arabic, Hebrew, Indic and Thai text needs, are not reported.
    """
    return _found(subject, scan.may_hide_characters, scan.hidden_characters, SPELL_OUT)


def personal_path(subject: Subject) -> Iterator[Defect]:
    """A file names one person's home folder, such as `/Users/ada` or `C:\\Users\\ada`.

    The path exists on no other machine, and gives away a user name. Stand-ins such as `/home/user` pass.
    """

    def of_a_person(text: str) -> Iterator[Hit]:
        return (hit for hit in scan.home_paths(text) if hit.excerpt.lower() not in _NOBODY)

    return _found(subject, scan.may_name_a_home, of_a_person, USE_TILDE)


def _found(
    subject: Subject, is_suspect: Callable[[bytes], bool], search: Callable[[str], Iterable[Hit]], help: str
) -> Iterator[Defect]:
    for path, content in subject.texts.items():
        if is_suspect(content):
            text = as_text(content)
            for hit, location, _ in located(path, text, search(text)):
                yield Defect(location, hit.message, help)
