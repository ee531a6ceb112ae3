"""Reading a bundle back with real parsers, and a hook's payloads as a harness sent them."""

import json
from pathlib import Path

from ruamel.yaml import YAML

from harnessc.build.bundle import merge_data


def text(bundle, path):
    return bundle.files[path].content.decode()


def header(bundle, path):
    return YAML(typ="safe", pure=True).load(text(bundle, path).split("\n---\n")[0])


def body(bundle, path):
    return text(bundle, path).partition("\n---\n")[2]


def data(bundle, path):
    """A JSON or YAML file of the bundle, or the part of it that an install would merge."""
    if path in bundle.files:
        return YAML(typ="safe", pure=True).load(text(bundle, path))
    return merge_data(fragment.content for fragment in bundle.fragments if fragment.path == path)


def codes(bundle):
    return {loss.code for loss in bundle.losses}


def hooks(*events, matcher="", command="true", **handler):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": command, **handler}]}
    return {"hooks/hooks.json": json.dumps({"hooks": {event: [group] for event in events}})}


def server(**settings):
    return {".mcp.json": json.dumps({"mcpServers": {"srv": settings}})}


def recorded(test_file):
    lines = Path(test_file).with_name("payloads.jsonl").read_text("utf-8").splitlines()
    return [(record["event"], record["payload"]) for record in map(json.loads, lines)]
