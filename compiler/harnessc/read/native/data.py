"""A harness's JSON, TOML or YAML file as a document. JSON may have comments and trailing commas."""

import json
import posixpath
import re
import tomllib
from dataclasses import replace

from harnessc.diagnostics import codes
from harnessc.diagnostics.violations import Place
from harnessc.read.installed import InstalledInto
from harnessc.read.syntax.document import Document, parse_json
from harnessc.read.syntax.yaml_data import parse_yaml
from harnessc.read.tree import Tree, decode
from harnessc.write.shared_files.jsonc import strict
from harnessc_ir import Location

_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_DOTTED = rf"{_KEY}(?:[ \t]*+\.[ \t]*+{_KEY})*+"
_TOML_LINE = re.compile(rf"[ \t]*+(?:\[++[ \t]*+(?P<table>{_DOTTED})[ \t]*+\]|(?P<key>{_DOTTED})[ \t]*+=)")
_LONG_QUOTES = re.compile("\"\"\"|'''")
_TOML_POSITION = re.compile(r" \(at line (\d+), column (\d+)\)")


def read_data(tree: Tree, path: str) -> Document:
    """Raises PackError unless the file holds a mapping."""
    document = parse_data(tree.tolerant_text(path), path)
    if isinstance(tree, InstalledInto) and (cut := tree.cuts.get(path)):
        whole = parse_data(decode(cut.whole), path)
        document = replace(document, places={p: whole.locate(*cut.on_disk(p)) for p in document.places})
    return document.valid("mapping")


def parse_data(text: str, path: str) -> Document:
    suffix = posixpath.splitext(path)[1].lower()
    if suffix == ".toml":
        return _toml(text, path)
    if suffix in (".yaml", ".yml"):
        parsed = parse_yaml(text, Location(path))
        return replace(parsed, data={}) if parsed.data is None else parsed
    plain = strict(text)
    return parse_json(plain if plain.strip() else "{}", path)


def _toml(text: str, path: str) -> Document:
    try:
        data = json.loads(json.dumps(tomllib.loads(text), default=str, allow_nan=False))
    except (ValueError, RecursionError) as error:
        position = _TOML_POSITION.search(str(error))
        location = Location(path, *map(int, position.groups())) if position else Location(path)
        raise codes.INVALID_SYNTAX.refusal(location, f"invalid TOML: {_TOML_POSITION.sub('', str(error))}") from error
    return Document(data, _toml_places(text, path))


def _toml_places(text: str, path: str) -> dict[Place, Location]:
    """No parser of TOML reports positions, so the line of each table and key is looked for."""
    places: dict[Place, Location] = {(): Location(path)}
    table: Place = ()
    open_quotes = ""
    for number, line in enumerate(text.split("\n"), 1):
        if not open_quotes and (match := _TOML_LINE.match(line)):
            keys = tuple(key.strip("\"'") for key in re.findall(_KEY, match["table"] or match["key"]))
            table = keys if match["table"] else table
            place = keys if match["table"] else (*table, *keys)
            for depth in range(1, len(place) + 1):
                places.setdefault(place[:depth], Location(path, number))
        for quotes in _LONG_QUOTES.findall(line):
            open_quotes = "" if quotes == open_quotes else open_quotes or quotes
    return places
