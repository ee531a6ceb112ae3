"""What should not be in the text of a pack."""

import re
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
    "app appuser node ubuntu runner vscode linuxbrew ec2-user nonroot deploy jovyan claude".split()
)
_STAND_IN_NAME = r".|(?:test|some|other|old|new|my|your)?[_-]?(?:user|name).?"
_PEOPLE_OF_EXAMPLES = frozenset("alice bob carol john jane johndoe janedoe jdoe john.doe jane.doe".split())
_TEST_FILE = r"(?i)(?:^|[/.])(?:tests?|__tests__|testdata|fixtures)/|[._](?:test|spec)\.\w+$|(?:^|/)test[_-][^/]*$"
_HISTORY_FILE = r"(?i)(?:^|/)(?:changelog|release[-_]notes)\.\w+$"
_TESTS_REDACTION = r"(?i)redact|scrub|saniti[sz]|mask|leak"
_TYPED_BY_HAND = r"(?i)abcdef|123456|0{8}|fake|dummy"
_CUT_SHORT = r"[\w-]{0,32}\.\.\."
_COMMENT = r"\s*(?:#(?!!)|//|/?\*)"
# Programs hold these as separators, colours and tables of encodings. They spell nothing, and reorder nothing.
_PROGRAM_CHARACTERS = r"[\x00-\x1f\x7f-\x9f\xad]+"
_TEST_INPUT = r"[\u200b-\u200d\ufeff]"
_STEERS_A_TERMINAL = r"\x1b\[(?:0?8m|[\d;]{0,20}+[A-HJK])"

Search = Callable[[str, str], Iterable[Hit]]  # Is given a file's path and its text.


def secret(subject: Subject) -> Iterator[Defect]:
    """A file holds what looks like a credential.

    Bundles copy it, and the model reads it. The check knows the shapes of common API keys, tokens, private keys and
    JWTs, in assets, partials, text files beside skills, hooks files, hookify rules, MCP configurations and the scripts
    that bundles carry. Placeholders such as `sk-your-key-here` pass, and so do a key whose body is `...` and the
    made-up keys of a test. It also reports what `literal-credential` would refuse in a server that is not selected, or
    is installed at user scope. It never prints the value.
    """
    yield from _found(subject, scan.may_hold_secret, _live_secrets, REVOKE)
    for server in subject.pack.mcp_servers if subject.carried is None else ():
        yield from in_server(server, with_shapes=False)


def _live_secrets(path: str, text: str) -> Iterator[Hit]:
    is_test = re.search(_TEST_FILE, path)
    for hit in scan.secrets(text):
        is_made_up = is_test and (re.search(_TESTS_REDACTION, path) or re.search(_TYPED_BY_HAND, hit.excerpt))
        if not (is_made_up or re.match(_CUT_SHORT, hit.excerpt)):
            yield hit


def hidden_character(subject: Subject) -> Iterator[Defect]:
    """A file holds an invisible, control or bidirectional character.

    The model reads text that a reviewer cannot see, or sees in another order. Joiners and selectors within emoji, and
    the joiners and direction marks that Arabic, Hebrew, Indic and Thai text needs, are not reported. Outside Markdown,
    nor are control characters, unless they make a terminal hide or overwrite text.
    """
    return _found(subject, scan.may_hide_characters, _misleading_characters, SPELL_OUT)


def _misleading_characters(path: str, text: str) -> Iterator[Hit]:
    harmless = _PROGRAM_CHARACTERS + f"|{_TEST_INPUT}" * bool(re.search(_TEST_FILE, path))
    steers = re.compile(_STEERS_A_TERMINAL).match
    for hit in scan.hidden_characters(text):
        last = hit.offset + len(hit.excerpt) - 1
        if _is_markdown(path) or not re.fullmatch(harmless, hit.excerpt) or steers(text, last):
            yield hit


def personal_path(subject: Subject) -> Iterator[Defect]:
    """A file names one person's home folder, such as `/Users/ada` or `C:\\Users\\ada`.

    The path exists on no other machine, and gives away a user name. Each name is reported once in a file. Stand-ins
    such as `/home/user` pass, and so do tests, changelogs, comments in scripts, and `/Users/alice` in Markdown.
    """
    found = _found(subject, scan.may_name_a_home, _homes_of_people, USE_TILDE)
    return (defect for defect in found if defect.location.path not in subject.instruction_files)


def _homes_of_people(path: str, text: str) -> Iterator[Hit]:
    if re.search(_TEST_FILE, path) or re.search(_HISTORY_FILE, path):
        return
    is_prose = _is_markdown(path)
    passed = set(_NOBODY | _PEOPLE_OF_EXAMPLES if is_prose else _NOBODY)
    for hit, _, line in located(path, text, scan.home_paths(text)):
        name = hit.excerpt.lower()
        if name not in passed and not re.fullmatch(_STAND_IN_NAME, name) and (is_prose or not re.match(_COMMENT, line)):
            passed.add(name)
            yield hit


def _is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".mdc", ".mdx", ".markdown"))


def _found(subject: Subject, is_suspect: Callable[[bytes], bool], search: Search, help: str) -> Iterator[Defect]:
    for path, content in subject.texts.items():
        if is_suspect(content):
            text = as_text(content)
            for hit, location, _ in located(path, text, search(path, text)):
                yield Defect(location, hit.message, help)
