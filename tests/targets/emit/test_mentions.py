import json
from dataclasses import replace

import pytest

from harnessc.build.bundle import make_bundle
from harnessc.install.sharing import layout_among
from harnessc.read import read
from harnessc_targets import load_target
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.loop import plan_for
from harnessc_targets.emit.mentions import respelt
from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of, document, make_pack
from tests.targets.emitted import body, header, text

KIT = {
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    "skills/b/SKILL.md": document(name="b"),
    "commands/git/fix.md": document(),
    "commands/review.md": document(),
    "agents/plan.md": document(name="plan", tools="Read"),
}
A = "skills/a/SKILL.md"


def saying(words, **keys):
    return KIT | {A: document(name="a", body=f"{words}\n", **keys)}


def path_of(bundle, name):
    return next(placement.path for placement in bundle.placements if placement.asset == name)


def said(bundle):
    return body(bundle, path_of(bundle, "a")).strip()


def lost(bundle):
    return [(loss.code, loss.location.line) for loss in bundle.losses if loss.field in ("mention", "tool-name")]


@pytest.mark.parametrize(
    ("target", "scope", "expected"),
    [
        ("claude", "project", "b /b /git:fix /review plan"),
        ("opencode", "bundle", "b /b /git/fix /kit-review kit-plan"),
        ("codex", "bundle", "kit:b $kit:b $kit:git-fix $kit:review plan"),
        ("codex", "user", "b $b $git-fix $review plan"),
        ("copilot", "bundle", "b /kit:b /kit:git-fix /kit:review kit:plan"),
        ("copilot", "project", "b /b /git-fix /kit-review plan"),
        ("qwen", "bundle", "kit:b /kit:b /git:fix /kit-review plan"),
        ("pi", "bundle", "b /skill:b /git-fix /review plan"),
    ],
)
def test_a_name_becomes_what_the_harness_calls_the_asset(tmp_path, target, scope, expected):
    bundle = bundle_of(tmp_path, saying("kit:b /kit:b /kit:git:fix /kit:review kit:plan"), target, scope)
    assert (said(bundle), lost(bundle)) == (expected, [])


def test_a_bare_name_follows_its_asset_and_other_names_stay(tmp_path):
    others = "other:b, the `other:plan` agent, kit:gone, /review, plan b"
    bundle = bundle_of(tmp_path, saying(f"The `plan` agent, {others}"), "opencode")
    assert (said(bundle), lost(bundle)) == (f"The `kit-plan` agent, {others}", [])


def test_a_built_in_agent_becomes_the_harnesss_own(tmp_path):
    bundle = bundle_of(tmp_path, saying("subagent_type: general-purpose, `Explore` agent\n`Plan` agent"), "opencode")
    assert said(bundle) == "subagent_type: general, `explore` agent\n`explore` agent"
    assert lost(bundle) == [("approximated-mention", 6)]


def test_an_agent_that_became_a_skill_is_said_to_be_one(tmp_path):
    bundle = bundle_of(tmp_path, saying("Ask kit:plan."), "hermes")
    assert said(bundle).endswith("skills here, to load and follow: `plan`.\n\nAsk plan.")
    assert lost(bundle) == [("approximated-mention", 5)]


def test_a_command_that_the_model_cannot_start_is_a_loss(tmp_path):
    assert lost(bundle_of(tmp_path, saying("Use kit:review."), "opencode")) == [("approximated-mention", 5)]
    assert lost(bundle_of(tmp_path, saying("Use kit:review."), "qwen")) == []


def test_an_asset_that_is_left_out_keeps_its_name_and_is_a_loss(tmp_path):
    files = saying("Use kit:b.") | {"skills/b/SKILL.md": document(name="b", targets="[claude]")}
    bundle = bundle_of(tmp_path, files, "opencode")
    assert (said(bundle), lost(bundle)) == ("Use kit:b.", [("dropped-mention", 5)])


def test_a_description_is_respelt_before_it_is_cut(tmp_path):
    files = saying("Text.", description="Use before /kit:b. " + "x" * 1_003)
    description = header(bundle_of(tmp_path, files, "pi"), A)["description"]
    assert description.startswith("Use before /skill:b. x") and len(description) == 1_024


def test_header_keys_and_scopes_follow(tmp_path):
    lead = document(name="lead", tools="Agent(kit:plan, Explore), Skill(kit:b)", skills="[kit:b, other:b]")
    files = KIT | {"agents/lead.md": lead, "commands/go.md": document(context="fork", agent="kit:plan")}
    opencode = bundle_of(tmp_path, files, "opencode")
    rules = header(opencode, "agents/lead.md")["permission"]
    assert rules["task"] == {"*": "deny", "kit-plan": "allow", "explore": "allow"}
    assert rules["skill"] == {"*": "deny", "b": "allow"}
    assert header(opencode, "commands/go.md")["agent"] == "kit-plan"
    assert header(bundle_of(tmp_path, files, "claude", "project"), ".claude/agents/lead.md")["skills"] == [
        "b",
        "other:b",
    ]


def test_a_pattern_with_the_plugins_name_takes_only_the_plugins_assets(tmp_path):
    lead = document(name="lead", tools="Skill(kit:*), Agent(kit:p*, other:*)")
    bundle = bundle_of(tmp_path, KIT | {"agents/lead.md": lead}, "claude", "project")
    allowed = dict(json.loads(bundle.manifest.content)["agents"]["lead"]["allow"])
    assert (sorted(allowed["Skill"].split(", ")), allowed["Agent"]) == (["b", "git:fix", "review"], "plan, other:*")


def test_a_denial_follows_a_renamed_agent_into_the_hook(tmp_path):
    files = KIT | {"agents/Big_One.md": document(name="Big_One")}
    files |= {"agents/lead.md": document(name="lead", disallowedTools="Agent(kit:Big_One)")}
    assert '["Agent","big-one"]' in "".join(bundle_of(tmp_path, files, "codex").manifest.content.decode().split())


def test_markdown_beside_a_skill_changes_only_at_the_plugins_names(tmp_path):
    notes = b"\xef\xbb\xbf\xc3\xa9\xff\r\nUse %s, the `plan` agent.\r\n"
    beside = {"skills/a/n.md": notes % b"kit:plan", "skills/a/run.sh": "echo kit:plan\n"}
    bundle = bundle_of(tmp_path, saying("Text.") | beside, "opencode")
    assert bundle.files["skills/a/n.md"].content == notes % b"kit-plan"
    assert text(bundle, "skills/a/run.sh") == "echo kit:plan\n"


def test_a_trap_sees_across_a_respelt_name(tmp_path):
    files = KIT | {"agents/x.md": document(name="x", body="Print ${kit:plan}.\n")}
    assert body(bundle_of(tmp_path, files, "gemini"), "agents/x.md") == "Print ${ plan }.\n"


def test_the_selection_follows_the_same_names(tmp_path):
    files = saying("Use kit:b, not the `other:plan` agent.") | {"skills/a/n.md": "Type /kit:git:fix."}
    bundle = bundle_of(tmp_path, files, "opencode", include=("skill:a",))
    assert {placement.asset for placement in bundle.placements} == {"a", "b", "git/fix"}


def test_a_curated_rename_is_followed(tmp_path):
    skills = {"include": ["a", "b"], "rename": {"b": "c"}}
    manifest = {"skills": skills, "commands": {"exclude": {"review.md": "No.", "git/fix.md": "No."}}}
    files = saying("Use kit:b, the `b` skill.") | {"manifests/pi-core.json": json.dumps(manifest)}
    assert said(bundle_of(tmp_path, files, "pi-core")) == "Use c, the `c` skill."


@pytest.mark.parametrize("plugin", ["kit", "new"])
def test_a_plugin_that_stays_changes_only_if_it_was_renamed(tmp_path, plugin):
    words = "{0}:b /{0}:git:fix, the `plan` agent, TodoWrite, ${{CLAUDE_PLUGIN_ROOT}}/gone [b](../b/./SKILL.md)"
    pack = read(str(make_pack(tmp_path, saying(words.format("kit"))))).only_source().pack
    target = load_target("claude")
    plan = plan_for(target, pack, target.layouts[Scope.BUNDLE])
    plan, losses = respelt(replace(plan, layout=replace(plan.layout, mirrors=True, prefix=f"{plugin}:")), pack)
    with pytest.raises(StopIteration) as ended:
        next(body_text(plan, plan.pack.skills[0]))
    assert (ended.value.value, losses) == (words.format(plugin) + "\n", [])


def test_one_note_and_one_loss_cover_an_assets_tools(tmp_path):
    words = "Use the Read tool.\nUse the Task tool and WebFetch, then the Task tool."
    bundle = bundle_of(tmp_path, saying(words), "gemini")
    note = "> This was written for Claude Code. For `Task`, use `invoke_agent`. For `WebFetch`, use `web_fetch`."
    assert (said(bundle), lost(bundle)) == (f"{note}\n\n{words}", [("approximated-tool-name", 6)])


@pytest.mark.parametrize("target", ["claude", "opencode"])
def test_a_tool_that_the_model_will_find_gets_no_note(tmp_path, target):
    words = "Use the Task tool, the Bash tool and TodoWrite."
    bundle = bundle_of(tmp_path, saying(words), target, "project")
    assert (said(bundle), lost(bundle)) == (words, [])


def test_pi_is_told_of_its_delegating_tool_only_if_it_has_one(tmp_path):
    files = saying("Use the Task tool.")
    assert "`delegate_kit`" in said(bundle_of(tmp_path / "with", files, "pi"))
    del files["agents/plan.md"]
    assert "delegate_kit" not in said(bundle_of(tmp_path / "without", files, "pi"))


def test_notes_count_towards_the_cap_on_always_on_text(tmp_path):
    bundle = bundle_of(tmp_path, {f"rules/r{n}.md": "Call AskUserQuestion.\n" for n in range(300)}, "hermes")
    context = text(bundle, "harnessc/context.md")
    assert "`clarify`" in context and len(context) <= bundle.plan.layout.context_cap


def test_harnesses_that_share_a_skill_agree_on_its_text(tmp_path):
    files = saying("Type /kit:b. Use the Task tool for kit:plan or the `Explore` agent.")
    source = read(str(make_pack(tmp_path, files))).only_source()
    targets = [load_target(name) for name in ("codex", "opencode", "gemini", "pi")]
    bundles = [make_bundle(source, source.pack, each, layout_among(each, targets, Scope.PROJECT)) for each in targets]
    (shared,) = set(map(said, bundles))
    assert "For `Task` or `Explore`, start a subagent" in shared and "Type /b. Use the Task tool for plan" in shared
    assert [("approximated-mention", 5) in lost(bundle) for bundle in bundles] == [True, True, False, True]
