import pytest

from harnessc.verify.scenarios.mentions import spellings
from tests.support import bundle_of, document

BODY = "First use demo:b, then /demo:c.\n\n- `demo:b`\n- `demo:c`\n"


@pytest.mark.parametrize(
    ("emitted", "words"),
    [
        (BODY, ["demo:b", "demo:c", "demo:b", "demo:c"]),
        ("---\nname: b\n---\nA note.\n" + BODY.replace("demo:", ""), ["b", "c", "b", "c"]),
        ("First use $b, then /skill:c.\n\n- `demo:b`\n- `demo-c`\n", ["b", "skill:c", "demo:b", "demo-c"]),
        (BODY.replace("use demo:b", "use the b skill"), ["the b skill", "demo:c", "demo:b", "demo:c"]),
        ("First use, then.\n", []),
    ],
)
def test_each_mention_is_found_as_the_emitted_text_spells_it(tmp_path, emitted, words):
    files = {"skills/a/SKILL.md": document(body=BODY), "skills/b/SKILL.md": document(), "commands/c.md": document()}
    caller = bundle_of(tmp_path, files, "claude").plan.pack.skills[0]
    assert [" ".join(found) for _, found in spellings(caller, emitted)] == words
