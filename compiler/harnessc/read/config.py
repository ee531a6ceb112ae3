"""`pack.yaml`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from typing import Any

from harnessc.diagnostics import codes
from harnessc.diagnostics.accept import Acceptance
from harnessc.diagnostics.errors import PackError, did_you_mean
from harnessc.diagnostics.violations import Place
from harnessc.read.claude.about import ABOUT_KEYS
from harnessc.read.claude.assets import entries_of
from harnessc.read.syntax.body import target_names
from harnessc.read.syntax.document import Document
from harnessc.read.syntax.header import HeaderEntry
from harnessc.read.syntax.yaml_data import parse_yaml
from harnessc.write.paths import parents
from harnessc_ir import Diagnostic, Kind, Location
from harnessc_runtime.lib import globs
from harnessc_targets import load_target

FORMAT = 1


@dataclass(frozen=True)
class Selector:
    """`kind:glob`; without a kind it matches every kind. `path:folder` matches by where the source lies."""

    text: str
    location: Location | None = None  # None if it does not come from pack.yaml.

    def matches(self, kind: str, name: str, path: str = "") -> bool:
        """A name is not a path: `rule:*` takes `python/testing` too, so the matcher for paths does not fit."""
        wanted, colon, pattern = self.text.partition(":")
        if wanted == "path":
            return path == pattern or path.startswith(pattern + "/")
        if not colon:
            return fnmatchcase(name.lower(), self.text.lower())
        return wanted.lower().removesuffix("s") in (kind, "*") and fnmatchcase(name.lower(), pattern.strip().lower())


@dataclass(frozen=True)
class Profile:
    description: str = ""
    extends: tuple[str, ...] = ()
    include: tuple[Selector, ...] = ()
    exclude: tuple[Selector, ...] = ()


@dataclass(frozen=True)
class Config:
    about: Mapping[str, str] = field(default_factory=dict)
    targets: tuple[str, ...] = ()
    default_profile: str = ""
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    models: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    budgets: Mapping[str, int] = field(default_factory=dict)
    mcp: tuple[Selector, ...] = ()
    overrides: Mapping[Selector, list[HeaderEntry]] = field(default_factory=dict)
    accept: tuple[Acceptance, ...] = ()
    carry: tuple[str, ...] | None = None
    curation: str = ""
    sources: tuple[str, ...] = ()

    def rank(self, path: str) -> int | None:
        """Of the same asset in several places, the lowest wins. None if `sources` leaves the path out."""
        above = [path, *parents(path)]

        def covers(written: str) -> bool:
            return any(globs.matches(written.removeprefix("./").strip("/"), each) for each in above)

        if any(covers(each[1:]) for each in self.sources if each.startswith("!")):
            return None
        chosen = [each for each in self.sources if not each.startswith("!")]
        return next((number for number, each in enumerate(chosen) if covers(each)), None if chosen else 0)

    def counts(self, path: str) -> bool:
        """Whether the file is a source, as far as `sources` decides that."""
        return self.rank(path) is not None

    def changes_for(self, kind: Kind, name: str) -> Iterator[HeaderEntry]:
        for selector, entries in self.overrides.items():
            yield from entries if selector.matches(kind, name) else ()


def parse_config(text: str, path: str) -> tuple[Config, tuple[Diagnostic, ...]]:
    """The settings and any warnings. Raises PackError with every fault in the file."""
    parsed = parse_yaml(text, Location(path))
    written = {} if parsed.data is None else parsed.data
    if isinstance(written, dict):
        written = {key: value for key, value in written.items() if value is not None}
        if isinstance(written.get("format"), int) and written["format"] > FORMAT:
            message = f"this file has format {written['format']}, and this harnessc reads up to {FORMAT}"
            raise codes.INVALID_VALUE.refusal(parsed.locate("format"), message, "upgrade harnessc")
    document = Document(written, parsed.places).valid("pack")
    if faults := list(_faults(document)):
        raise PackError(*faults)
    return _config(document), parsed.warnings


def _listed(value: Any) -> tuple[str, ...]:
    pieces = value.split(",") if isinstance(value, str) else value or ()
    return tuple(piece.strip() for piece in pieces if piece.strip())


def _selectors(document: Document, value: Any, *place: str | int) -> tuple[Selector, ...]:
    return tuple(Selector(text, document.locate(*place, index)) for index, text in enumerate(_listed(value)))


def _profile(document: Document, name: str) -> Profile:
    written = document.data["profiles"][name]
    if not isinstance(written, dict):
        return Profile(include=_selectors(document, written, "profiles", name))
    include, exclude = (_selectors(document, written.get(key), "profiles", name, key) for key in ("include", "exclude"))
    return Profile(written.get("description", ""), _listed(written.get("extends")), include, exclude)


def _config(document: Document) -> Config:
    data = document.data
    return Config(
        about={key: str(data[key]) for key in ABOUT_KEYS if key in data},
        targets=tuple(dict.fromkeys(name.lower() for name in _listed(data.get("targets")))),
        default_profile=data.get("default-profile", ""),
        profiles={name: _profile(document, name) for name in data.get("profiles", {})},
        models={target.lower(): tiers for target, tiers in data.get("models", {}).items()},
        budgets=data.get("budgets", {}),
        mcp=tuple(Selector(f"mcp:{name}", document.locate("mcp")) for name in _listed(data.get("mcp"))),
        overrides={
            Selector(text, document.locate("overrides", text)): entries_of(changes, document.locate("overrides", text))
            for text, changes in data.get("overrides", {}).items()
        },
        accept=tuple(
            Acceptance(
                a["code"],
                _listed(a.get("where", "*")),
                _listed(a.get("target")),
                a["reason"],
                document.locate("accept", n, "code"),
            )
            for n, a in enumerate(data.get("accept", ()))
        ),
        carry=_listed(data["carry"]) if "carry" in data else None,
        curation=data.get("pi-core", ""),
        sources=_listed(data.get("sources")),
    )


def _faults(document: Document) -> Iterator[Diagnostic]:
    """What the schema cannot know: the names of targets and profiles, and each target's model ids."""
    data = document.data
    named_targets: list[tuple[Place, Any]] = [(("targets",), data["targets"])] if "targets" in data else []
    named_targets += [(("models", target), target) for target in data.get("models", {})]
    named_targets += [
        (("accept", n, "target"), a["target"]) for n, a in enumerate(data.get("accept", ())) if "target" in a
    ]
    for place, value in named_targets:
        try:
            names = target_names(list(_listed(value)), document.locate(*place))
        except PackError as error:
            yield from (codes.INVALID_VALUE.at(d.location, d.message, d.help) for d in error.diagnostics)
        else:
            yield from _model_faults(document, value, names[0]) if place[0] == "models" else ()
    for index, acceptance in enumerate(data.get("accept", ())):
        if acceptance["code"].startswith("widened-") and "target" not in acceptance:
            message = "a widened permission can be accepted only for a named target"
            yield codes.INVALID_VALUE.at(document.locate("accept", index), message, "add `target:`")
    yield from _profile_faults(document)


def _model_faults(document: Document, key: str, target_name: str) -> Iterator[Diagnostic]:
    target = load_target(target_name)
    for tier, model in document.data["models"][key].items():
        if not (target.gateway_models or re.fullmatch(target.model_pattern, model)):
            message = f"'{model}' is not a model id that {target.title} accepts"
            yield codes.INVALID_VALUE.at(
                document.locate("models", key, tier), message, f"it must match {target.model_pattern}"
            )


def _profile_faults(document: Document) -> Iterator[Diagnostic]:
    parents = {name: _profile(document, name).extends for name in document.data.get("profiles", {})}
    for name, extended in parents.items():
        location = document.locate("profiles", name, "extends")
        for parent in extended:
            if parent not in parents:
                yield codes.INVALID_VALUE.at(location, f"there is no profile '{parent}'", did_you_mean(parent, parents))
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = error.args[1]
        yield codes.INVALID_VALUE.at(
            document.locate("profiles", cycle[0]), f"profiles extend each other: {' -> '.join(cycle)}"
        )
