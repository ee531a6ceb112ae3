"""Of a project's instructions, the part that one harness does not get by itself."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from harnessc.diagnostics import codes
from harnessc.read.instructions.files import TeamFiles
from harnessc.read.instructions.loader import LoadedText, Loader, folders_down_to
from harnessc.read.instructions.passages import Heard, Passage, in_their_setting, passages
from harnessc.read.instructions.rules import NEAR_COPY, destinations
from harnessc.read.tree import Tree
from harnessc_ir import Body, Diagnostic, Location, Pack, Part, PartKind, Rule, plain_text
from harnessc_targets.spec.loading import Cap, Loading, loading_of
from harnessc_targets.spec.target import Target

TO_BE_READ = " (read this file)"  # After the path of an import whose text is not copied.
_MUCH = 64 * 2**10


def lacking(tree: Tree, pack: Pack, target: Target, in_place: bool) -> tuple[Pack, list[Diagnostic]]:
    """Away from the project, a harness gets nothing by itself, and each text is still sent only once."""
    telling = _Telling(Loader(loading_of(target) if in_place else Loading(), TeamFiles(tree)), pack.rules)
    # The instructions go first, as no budget applies to them.
    ordered = sorted(
        pack.rules, key=lambda rule: (not rule.is_instructions, rule.directory.split("/"), not _is_sure(rule))
    )
    rests = {rule.name: telling.rest_of(rule) for rule in ordered}
    rules = tuple(filter(None, (rests[rule.name] for rule in pack.rules)))
    cut = _not_sent(telling.loaded, telling.loader.table.cap, target)
    return replace(pack, rules=rules), [*cut, *_costly(rules, target)]


def _is_sure(rule: Rule) -> bool:
    """Whether it arrives for all work in its folder."""
    return not (rule.globs or rule.waits_to_be_asked)


class _Telling:
    def __init__(self, loader: Loader, rules: Sequence[Rule]) -> None:
        self.loader, self.loaded = loader, list(loader.at_start)
        self._sent = {path for rule in rules for path in (rule.location.path, *rule.copies)}
        self._loaded = {loader.files.real(each.path) for each in loader.at_start}
        self._own_rules = {each.path for each in (*loader.at_start, *loader.scoped_rules) if each.is_rule}
        self._scoped = [Heard([each.text]) for each in loader.scoped_rules]
        self._heard = {"": Heard(each.covered for each in loader.at_start)}

    def _heard_in(self, folder: str) -> Heard:
        if folder not in self._heard:
            self.loaded += (on_touch := self.loader.on_touch(folder))
            texts = (each.covered for each in on_touch)
            self._heard[folder] = Heard(texts, self._heard_in(folders_down_to(folder)[-2]))
        return self._heard[folder]

    def rest_of(self, rule: Rule) -> Rule | None:
        text, heard = plain_text(rule.body), self._heard_in(rule.directory)
        rest = self._rest_of(rule, text, heard)
        if rest and _is_sure(rule):
            heard.add(text)
        return rest

    def _rest_of(self, rule: Rule, text: str, heard: Heard) -> Rule | None:
        if not rule.is_instructions:
            is_its_own = not self._own_rules.isdisjoint((rule.location.path, *rule.copies))
            if is_its_own or heard.share_of(text) < NEAR_COPY:
                return rule
        if rule.is_always_on and any(not own.new_in(text) for own in self._scoped):
            return None  # The team has given it this text for certain files, and there it would come twice.
        whole, new = passages(text), {passage.start for passage in heard.new_in(text)}
        before = dict(zip(whole[1:], whole, strict=False))
        wanted = [each for each in whole if each.start in new and not self._only_points(rule, each, before.get(each))]
        if not wanted:
            return None
        is_whole = len(wanted) == sum(bool(each.sentences) for each in whole)
        kept = [each for each in whole if not each.is_comment] if is_whole else in_their_setting(whole, wanted)
        body = tuple(_cut_to(rule.body, kept))
        return replace(rule, body=tuple(map(self._in_words, body)) if rule.is_instructions else body)

    def _only_points(self, rule: Rule, passage: Passage, before: Passage | None) -> bool:
        """Below a heading or a colon, a pointer tells what its file is for, which matters where that is sent."""
        paths = destinations(self.loader.files, rule.location.path, passage)
        is_introduced = passage.heading or (before and before.leads_on)
        return bool(paths) and (self._loaded.issuperset(paths) or (self._sent.issuperset(paths) and not is_introduced))

    def _in_words(self, part: Part) -> Part:
        """An import would be followed from the wrong folder, or not at all."""
        if part.kind is not PartKind.FILE:
            return part
        path = self.loader.files.real(part.value)
        is_told = path in self._sent or path in self._loaded
        return Part(PartKind.TEXT, f"`{part.value}`" + ("" if is_told else TO_BE_READ), part.location)


def _cut_to(body: Body, kept: Sequence[Passage]) -> Iterator[Part]:
    text, spans = plain_text(body), list[tuple[int, int]]()
    for passage in kept:
        start = spans.pop()[0] if spans and spans[-1][1] == passage.start else passage.start
        spans.append((start, passage.end))
    ends, offset = [end for _, end in spans], 0
    for part in body:
        first, offset = offset, offset + len(part.text)
        at, location = first, part.location
        for start, end in spans[bisect_right(ends, first) : bisect_right(ends, offset) + 1]:
            if (low := max(start, first)) < (high := min(end, offset)):
                at, location = low, location.after(text[at:low], low - at)
                yield replace(part, text=text[low:high], location=location)
                if high == end != ends[-1] and not text.endswith("\n\n", 0, end):
                    yield Part(PartKind.TEXT, "\n", location)


def _not_sent(loaded: Iterable[LoadedText], cap: Cap | None, target: Target) -> Iterator[Diagnostic]:
    """What is surely cut is sent. These are not: a larger model would have one twice, and the other is refused."""
    for each in loaded:
        if each.distrusted:
            at = Location(each.path).after(each.whole, each.whole.find(each.distrusted))
            message = f"{target.title} drops this whole file, since its scanner distrusts {each.distrusted[:60]!a}"
            yield codes.CUT_INSTRUCTIONS.at(at, message, "word it another way", target.name)
        elif each.whole and cap:
            message = f"{target.title} cuts this file at {cap.size:,} characters, unless its model has a large context"
            hint = "shorten it, or move a part into a file that it imports"
            yield codes.CUT_INSTRUCTIONS.at(Location(each.path), message, hint, target.name)


def _costly(rules: Sequence[Rule], target: Target) -> Iterator[Diagnostic]:
    sent = (rule for rule in rules if rule.is_instructions and rule.is_always_on)
    sizes = {rule.location: len(plain_text(rule.body).encode()) for rule in sent}
    if sum(sizes.values()) > _MUCH:
        message = f"{target.title} is sent {sum(sizes.values()):,} more bytes of instructions on every turn"
        hint = f"`harnessc context --target {target.name}` lists them; --without path:FILE leaves one out"
        yield codes.CONTEXT_BUDGET.at(max(sizes, key=sizes.__getitem__), message, hint, target.name)
