"""The command syntax that Gemini CLI and Qwen Code share."""

import tomllib

import pytest

from tests.support import bundle_of, document
from tests.targets.emitted import body, codes, text


@pytest.fixture(params=["gemini", "qwen"])
def prompt(request, tmp_path):
    def emitted(written):
        bundle = bundle_of(tmp_path, {"commands/go.md": document(body=written)}, request.param)
        if request.param == "qwen":
            return body(bundle, "commands/go.md"), codes(bundle)
        return tomllib.loads(text(bundle, "commands/go.toml"))["prompt"], codes(bundle)

    return emitted


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("Fix $ARGUMENTS given !`git diff`\n", "Fix {{args}} given !{git diff}\n"),
        ('See !`git log "$ARGUMENTS"`\n', "See !{git log {{args}}}\n"),
        ("See !`echo ${HOME}`\n", "See !{echo ${HOME}}\n"),
        ("```\nawk '{print $1}' ${{ x }}\n```\n", "```\nawk '{print $1}' ${{ x }}\n```\n"),
    ],
)
def test_placeholders_are_respelt_without_loss(prompt, written, wanted):
    assert prompt(written) == (wanted, set())


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("git stash pop stash@{0}\n", "git stash pop stash@\\{0}\n"),
        ("if !{ ready\n", "if !\\{ ready\n"),
        ("Vue prints {{args}}\n", "Vue prints {{ args }}\n"),
        ("Ask @$ARGUMENTS\n", "Ask @ {{args}}\n"),
    ],
)
def test_text_that_would_run_or_inline_something_is_defused(prompt, written, wanted):
    assert prompt(written) == (wanted, {"approximated-body"})


@pytest.mark.parametrize("command", ["echo }", "git show stash@{0}", "cat $0"])
def test_a_command_that_the_syntax_cannot_hold_is_left_to_the_model(prompt, command):
    emitted, lost = prompt(f"See !`{command}`\n")
    assert emitted.startswith("See (run `") and "!{" not in emitted and "@{" not in emitted
    assert "approximated-shell" in lost


def test_a_numbered_argument_is_put_into_words(prompt):
    assert prompt("Compare $0 with $1\n") == ("Compare <argument 1> with <argument 2>\n", {"approximated-argument"})


def test_an_indented_example_of_a_command_is_not_run(prompt):
    assert prompt("Write:\n\n    !`rm -r build`\n") == ("Write:\n\n    !`rm -r build`\n", set())


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("ls | awk '{print $1}'", "!{ls | awk '{print $1}'}"),
        ("echo \\$ARGUMENTS $ARGUMENTS_FILE", "!{echo $ARGUMENTS $ARGUMENTS_FILE}"),
        ("echo '$ARGUMENTS' \"$ARGUMENTS\" x", "!{echo {{args}} {{args}} x}"),
        ("cat $ARGUMENTS[1]", "(run `cat <argument 2>` and use its output)"),
        ("npm view a@$ARGUMENTS", "(run `npm view a@ {{args}}` and use its output)"),
    ],
)
def test_only_placeholders_are_respelt_inside_a_command(prompt, command, wanted):
    assert prompt(f"!`{command}`\n")[0] == wanted + "\n"
