import json

import pytest

from harnessc_runtime.secrets import find_secrets, redact

# Built from parts, so that no scanner takes this file for a leak.
SAMPLES = [
    ("provider-key", "sk-" + "a1" * 8),
    ("provider-key", "SK-" + "ant-" + "a1" * 20),
    ("stripe-key", "sk_live_" + "a1" * 8),
    ("stripe-key", "rk_live_" + "a1" * 8),
    *[("github-token", f"gh{letter}_" + "a1" * 8) for letter in "porsu"],
    ("github-token", "github_pat_" + "a_" * 8),
    ("google-key", "AIza" + "a1" * 8),
    ("npm-token", "npm_" + "a1" * 10),
    ("huggingface-token", "hf_" + "a1" * 10),
    *[("slack-token", f"xox{letter}-" + "1-" * 5) for letter in "abprs"],
    ("aws-key", "AKIA" + "A1" * 8),
    ("aws-key", "ASIA" + "A1" * 8),
    ("private-key", "BEGIN RSA " + "PRIVATE KEY-----"),
    ("private-key", "BEGIN " + "PRIVATE KEY-----"),
    ("jwt", ".".join(["eyJ" + "a" * 10, "b" * 10, "c" * 10])),
]


@pytest.mark.parametrize(("kind", "secret"), SAMPLES)
def test_a_shape_is_found_at_a_word_boundary_only(kind, secret):
    assert find_secrets(f"é\n{secret}") == [(kind, 2)]
    assert find_secrets(f"x{secret}") == []
    assert find_secrets(secret[:12]) == []
    assert redact(f"({secret})") == "([REDACTED])"


@pytest.mark.parametrize(
    "text", ["task-decomposition-and-planning", "npm_config_registry_of_this_project", "eyJ-" * 50_000]
)
def test_ordinary_words_are_not_secrets(text):
    assert find_secrets(text) == []


def test_findings_come_in_the_order_of_the_text():
    assert [kind for kind, _ in find_secrets(f"{SAMPLES[-1][1]} {SAMPLES[0][1]}")] == ["jwt", "provider-key"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("API_KEY=abcd1234efgh make", "API_KEY=[REDACTED] make"),
        ("-H 'Authorization: Bearer abcd1234efgh'", "-H 'Authorization: Bearer [REDACTED]'"),
        ('{"password": "p@ssw0rd!!"}', '{"password": "[REDACTED]"}'),
        ("psql postgres://app:pw@localhost/db", "psql postgres://app:[REDACTED]@localhost/db"),
        ("-----BEGIN " + "PRIVATE KEY-----\nMIIE\nvQ==\n-----END", "-----[REDACTED]-----END"),
        ("SECRET_KEY=abc DB_PASS='a b' psql", "SECRET_KEY=[REDACTED] DB_PASS=[REDACTED] psql"),
        ("curl -s -u me:pw localhost", "curl -s -u me:[REDACTED] localhost"),
        ("-H 'Cookie: sid=1; a=2' x", "-H 'Cookie: [REDACTED]' x"),
        ("mysql --password=pw db", "mysql --password=[REDACTED] db"),
        *((text, text) for text in ("rg token src", 'API_KEY="$KEY" make', "sorted(rows, key=len)", "id -u me:x")),
    ],
)
def test_redaction_blanks_the_value_and_keeps_the_rest(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize("value", ['A_KEY="$KEY"', "A_KEY=", "A_KEY=x\nls", 'curl -H "Cookie: a=1" -u "me:pw"'])
def test_redacted_json_is_still_json(value):
    assert json.loads(redact(json.dumps({"command": value, "next": "kept"})))["next"] == "kept"


def test_in_prose_a_plain_word_after_a_label_is_kept():
    text = "Fix the auth middleware. Use password hunter2hunter or token=abcdefgh"
    assert redact(text, prose=True) == "Fix the auth middleware. Use password [REDACTED] or token=[REDACTED]"
