import json

import pytest

from harnessc_targets import TARGETS
from tests.support import bundle_of, document
from tests.targets.emitted import data, text

OTHERS = [name for name in TARGETS if name not in ("claude", "pi-core")]
KEYS = {
    "displayName": "The Kit",
    "description": "Tools for a team.",
    "author": {"name": "Some Team"},
    "repository": "https://example.com/kit.git",
    "homepage": "https://example.com/kit",
    "license": "Apache-2.0",
    "keywords": ["rare-word"],
    "laterKey": "later-value",
}


def plugin(**keys):
    return {".claude-plugin/plugin.json": json.dumps({"name": "demo"} | keys), "skills/a/SKILL.md": document()}


@pytest.mark.parametrize("target", OTHERS)
def test_each_key_of_the_manifest_is_carried_or_is_a_loss(tmp_path, target):
    bundle = bundle_of(tmp_path, plugin(**KEYS) | {"LICENSE.txt": "Terms.\n"}, target)
    written = "".join(text(bundle, manifest.path) for manifest in bundle.plan.target.manifests)
    lost = {loss.field for loss in bundle.losses if loss.kind == "setting"}
    for key, value in KEYS.items():
        word = value if isinstance(value, str) else value[0] if isinstance(value, list) else value["name"]
        assert (json.dumps(word) in written) != (key in lost), key
    assert text(bundle, "LICENSE") == "Terms.\n"


@pytest.mark.parametrize(("target", "path"), [("codex", ".codex-plugin"), ("cursor", ".cursor-plugin")])
def test_the_authors_own_manifest_keeps_its_keys_and_its_logo(tmp_path, target, path):
    kept = {"keywords": ["own"], "interface": {"logo": "./assets/logo.png"}, "description": "For this harness."}
    own = kept | {"name": "other", "version": "0.9.0", "skills": "./skills/", "hooks": "./own-hooks.json"}
    files = plugin(version="1.0.0", keywords=["a"]) | {f"{path}/plugin.json": json.dumps(own), "assets/logo.png": b"\0"}
    bundle = bundle_of(tmp_path, files, target)
    assert data(bundle, f"{path}/plugin.json") == {"name": "demo", "version": "1.0.0"} | kept
    assert bundle.files["assets/logo.png"].content == b"\0"
    assert [(loss.code, loss.location.path) for loss in bundle.losses] == [("dropped-hooks", f"{path}/plugin.json")]


def test_an_own_manifest_that_does_not_parse_is_a_warning(tmp_path):
    bundle = bundle_of(tmp_path, plugin() | {".codex-plugin/plugin.json": "{,"}, "codex")
    assert [(found.code, found.severity) for found in bundle.diagnostics] == [("invalid-syntax", "warning")]
