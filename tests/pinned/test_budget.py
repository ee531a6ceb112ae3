"""What our pack adds to every request, measured on the first one against a run without it."""

import json
import re

import pytest

from harnessc.build.budget import context_cost
from harnessc.build.out_folder import write
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from tests.pinned.support import CORE, built

pytestmark = pytest.mark.pinned


def always_on(request):
    tools = (
        tool.name + tool.description + json.dumps(tool.schema, ensure_ascii=False) for tool in request.tools.values()
    )
    return "\n".join([request.text, *tools])


def first_request(bin_dir, target, folder=None, pack=""):
    with Sandbox(bin_dir) as box:
        text = always_on(box.session(probe_of(target), folder, pack).play().first)
        return text.replace(str(box.home), "/home/user")  # Listings hold paths, and temporary folders vary in length.


@pytest.fixture(scope="module")
def bundle(harness):
    return built(CORE, harness, profile="full")


@pytest.fixture(scope="module")
def sent(bundle, bin_dir, tmp_path_factory):
    out = tmp_path_factory.mktemp("dist")
    write([bundle], str(out))
    return first_request(bin_dir, bundle.plan.target, out / bundle.folder, bundle.plan.pack.name)


@pytest.fixture(scope="module")
def added(bundle, sent, bin_dir):
    return len(sent) - len(first_request(bin_dir, bundle.plan.target))


def test_always_on_text_is_under_16000_characters(added):
    assert 0 < added < 16_000


def test_the_estimate_is_within_15_percent(bundle, added):
    assert context_cost(bundle).total == pytest.approx(added, rel=0.15)


def test_no_description_is_dropped_for_lack_of_room(bundle, sent):
    def words(text):
        """Harnesses escape punctuation, each in its own way."""
        return re.sub(r"\\[nt]|&#?\w+;|[\W_]", "", text)

    listing, shown = bundle.plan.target.listing, words(sent)
    listed = [each for each in bundle.placements if each.form in listing.entry_cost and not each.explicit]
    assert listed
    # Where a harness cuts every description, the ellipsis takes the last three places.
    end = listing.description_shown and listing.description_shown - 3
    due = {each.name: each.description[: None if each.form == "agent" else end] for each in listed}
    assert [name for name, description in due.items() if words(description) not in shown] == []
