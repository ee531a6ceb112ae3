"""Counts the copies of each instruction in what a harness sends the model."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from harnessc.read.instructions.passages import in_their_setting, passages
from harnessc.read.instructions.pointers import pointed_at
from harnessc.verify.findings import Aspect, Finding, Status
from harnessc.verify.project.instructions import COMMENT, Instruction
from harnessc.verify.scenarios.expected import excerpt
from harnessc.verify.scenarios.invoked import matching_path
from harnessc.verify.scenarios.phrases import LONG_ENOUGH
from harnessc_ir import Kind
from harnessc_ir.tools import TOOL_SPELLINGS

MOST_TOUCHED = 4
SURELY_ITS_OWN = 40  # A phrase of this length is not in a request by chance.
_USUAL_PART = 4_500  # In bytes. Of two parts in a row that the hook gives, one is at least this long.
_ONLY_BLOCK = re.compile(r"<!-- *harnessc: ?(?:only|not|except)\b.*?<!-- *harnessc: ?end *-->", re.DOTALL | re.I)
_RESPELT = re.compile(
    "|".join(
        [
            r"(?<!\S)\S*[@$/]\S*|\]\([^)\n]*\)",  # An emitter may respell imports, placeholders, paths and links,
            rf"\b(?:{'|'.join(map(re.escape, TOOL_SPELLINGS))})\b",  # and the names of tools.
            r"\b(?:AGENTS|CLAUDE|GEMINI|QWEN|copilot-instructions)\.md",  # Each copy of a file uses its own name.
            r"\bBearer \S+",  # Copilot masks what may be a credential.
        ]
    )
)
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)
_PHRASE = re.compile(r"[^\W_]+(?:[ ,.-]+[^\W_]+)*")


@dataclass(frozen=True)
class Conversation:
    """The text of a conversation's first request, and that of its last, when the files have been read."""

    first: str
    last: str
    between: str = ""  # The other requests, since a harness may drop old results from a long conversation.

    def flat(self) -> "Conversation":
        return Conversation(_flat(self.first), _flat(self.last), _flat(self.between))


def _flat(text: str) -> str:
    return " ".join(html.unescape(text).split())


@cache
def _phrases(text: str) -> tuple[str, ...]:
    """A pointer to another file, or a sentence that only says what the file is, need not arrive."""
    text = COMMENT.sub("\0", _ONLY_BLOCK.sub("\0", text))
    said = (each.text for each in passages(text) if each.sentences and not pointed_at(each))
    plain = _RESPELT.sub("\0", html.unescape("\n".join(said)))
    # A heading is left out with its section, when the harness has that from another file.
    found = list(dict.fromkeys(map(_flat, _PHRASE.findall(_HEADING.sub("", plain)) or _PHRASE.findall(plain))))
    return tuple([phrase for phrase in found if len(phrase) >= LONG_ENOUGH] or sorted(found, key=len)[-1:])


def files_to_touch(instructions: Sequence[Instruction], everything: bool) -> list[str]:
    """One file for each sort of scoped instruction: told apart by the name or suffix of its file, and by imports."""
    by_shape: dict[object, str] = {}
    for each in instructions:
        if each.scope and _phrases(each.text) and (path := _example(each)):
            name = each.origin.rpartition("/")[2]
            sort = name if each.scope[0].endswith("/**") and name[:-3].isupper() else name.partition(".")[2]
            by_shape.setdefault(each if everything else (sort, each.path == each.origin), path)
    return list(dict.fromkeys(by_shape.values()))[: None if everything else MOST_TOUCHED]


def fillers(instructions: Sequence[Instruction], touched: Sequence[str]) -> list[str]:
    """Files to read afterwards, since a hook gives a long text in parts. Harnesses stop a call that is repeated."""
    due = sum(len(each.text.encode()) for each in instructions if any(map(each.holds_for, touched)))
    return [f"harnessc-filler-{number}.text" for number in range(due // _USUAL_PART)]


def _example(instruction: Instruction) -> str:
    for glob in instruction.scope:
        is_folder = glob.endswith("/**") and not re.search(r"[*?]", re.sub(r"\[.\]", "", glob[:-2]))
        path = re.sub(r"\[(.)\]", r"\1", glob[:-2]) + "harnessc-touched.text" if is_folder else matching_path([glob])
        if path and instruction.holds_for(path):
            return path
    return ""


class Deliveries:
    """`before` gives what the harness sent without the install. It costs a start, so it is asked only if it matters."""

    def __init__(
        self, instructions: Sequence[Instruction], listed: str, heard: Conversation, before: Callable[[], Conversation]
    ) -> None:
        """`listed` is other text of the project that may be in a request, such as the descriptions of its skills."""
        self._instructions, self._listed = instructions, _flat(listed)
        self._heard = heard.flat()
        self._before = cache(lambda: before().flat())

    def findings(self, touched: Sequence[str]) -> Iterator[Finding]:
        always = [each for each in self._instructions if not each.scope]
        due = [each for each in self._instructions if any(map(each.holds_for, touched))]
        at_first, at_last = _texts(always), _texts([*always, *due])
        for each in self._instructions:
            check = Aspect.SCOPED if each.scope else Aspect.TOLD
            if not _phrases(each.text):
                continue  # It holds only imports, which are instructions of their own.
            verdict: tuple[Status, str] | None
            if not each.scope and self._waits_as_before(each):
                verdict = Status.EXPLAINED, "the harness has it as a scoped rule of its own, as before the install"
            elif not each.scope:
                verdict = self._once(each, at_first, lambda heard: heard.first, "in the first request")
            elif not (verdict := self._too_early(each, at_first)) and each in due:
                path = next(filter(each.holds_for, touched))
                verdict = self._once(each, at_last, lambda heard: heard.last, f"there after {path} is read")
            if verdict:
                yield Finding(check, verdict[0], Kind.RULE, each.path, each.path, verdict[1])

    def _waits_as_before(self, instruction: Instruction) -> bool:
        """Where the team has one text both always on and scoped, each harness keeps the one that it reads."""
        phrases = _phrases(instruction.text)
        if all(phrase in self._heard.first for phrase in phrases):
            return False
        is_scoped_too = any(each.scope and set(phrases) <= set(_phrases(each.text)) for each in self._instructions)
        return is_scoped_too and all(phrase in self._before().last for phrase in phrases)

    def _once(
        self, instruction: Instruction, due: Sequence[str], part: Callable[[Conversation], str], where: str
    ) -> tuple[Status, str]:
        phrases, text = _phrases(instruction.text), part(self._heard)
        earlier_on = self._heard.between if instruction.scope else ""
        if absent := [phrase for phrase in phrases if phrase not in text and phrase not in earlier_on]:
            if len(absent) == len(phrases):
                return Status.MISSED, f"it is not {where}"
            lacking = f"{len(absent)} of its {len(phrases)} phrases"
            return Status.MISSED, f"not all of it is {where}: {lacking} are missing, from {excerpt(absent[0], 60)}"
        if not (repeated := self._repeated(phrases, due, text, "")):
            return Status.PASSED, ""
        before = part(self._before())
        added = self._repeated(phrases, due, text, before)
        own = _flat(instruction.text)
        now, earlier = (
            _usual(each.count(p) // max(own.count(p), 1) for p in added or repeated) for each in (text, before)
        )
        if added and _is_in_a_cut_passage(instruction, added, before):
            return (
                Status.EXPLAINED,
                "the harness has only a part of it by itself, and the rest is sent with its setting",
            )
        if added:
            what = "it" if _is_most(added, phrases) else f"its text {excerpt(added[0], 60)}"
            return Status.MISSED, f"{what} is {where} {now} times, and was {earlier} before the install"
        return Status.EXPLAINED, f"the harness sends it {now} times, and did no less before the install"

    def _repeated(self, phrases: Sequence[str], due: Sequence[str], text: str, before: str) -> list[str]:
        """Two files may share a sentence, and then each brings it. If they share most, they are one instruction."""
        often, too_often = [], []
        for phrase in (each for each in phrases if len(each) >= LONG_ENOUGH):  # A word is in any request.
            if (count := text.count(phrase)) > max(before.count(phrase), 1):
                written, listed = [each.count(phrase) for each in due], self._listed.count(phrase)
                often += [phrase] if count > max(written) + listed else []
                too_often += [phrase] if count > sum(written) and not listed and len(phrase) >= SURELY_ITS_OWN else []
        return often if _is_most(often, phrases) else too_often

    def _too_early(self, instruction: Instruction, always: Sequence[str]) -> tuple[Status, str] | None:
        own = [p for p in _phrases(instruction.text) if not any(p in text for text in (*always, self._listed))]

        def is_in(text: str) -> bool:
            return _is_most([phrase for phrase in own if phrase in text], own)

        if not is_in(self._heard.first):
            return None
        if is_in(self._before().first):
            return Status.EXPLAINED, "the harness sends it from the start, as it did before the install"
        return Status.MISSED, "it is sent before any file that it holds for is touched"


def _is_in_a_cut_passage(instruction: Instruction, repeated: Sequence[str], before: str) -> bool:
    whole = passages(instruction.text)
    cut = (each for each in whole if any(phrase not in before for phrase in _phrases(each.text)))
    sent = {phrase for each in in_their_setting(whole, cut) for phrase in _phrases(each.text)}
    return all(phrase in before and phrase in sent for phrase in repeated)


def _texts(instructions: Iterable[Instruction]) -> list[str]:
    """Exact copies count once. Of others, a passage comes with each if they differ in it, if only by a link."""
    return list(dict.fromkeys(_flat(each.text) for each in instructions))


def _is_most(some: Iterable[str], phrases: Iterable[str]) -> bool:
    return 2 * sum(map(len, some)) > sum(map(len, phrases))


def _usual(counts: Iterable[int]) -> int:
    return Counter(counts).most_common(1)[0][0]
