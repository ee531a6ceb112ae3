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


BODY = "q7Zk" * 30
VENDORS = [
    ("pypi-token", "pypi-", "AgEIcHlwaS5vcmc" + BODY),
    ("webhook-secret", "whsec_", BODY[:32]),
    ("gitlab-token", "glpat-", BODY[:20]),
    ("gitlab-token", "glpat-", BODY[:27] + ".01.1a2b3c4d5"),
    ("docker-token", "dckr_pat_", BODY[:27]),
    ("sendgrid-key", "SG.", f"{BODY[:22]}.{BODY[:43]}"),
    ("slack-webhook", "https://hooks.slack.com/services/", f"T0123ABCD/B0123ABCD/{BODY[:24]}"),
    ("aws-secret", "aws_secret_access_key = ", BODY[:40]),
    ("aws-secret", '"SecretAccessKey": "', BODY[:40]),
    ("azure-key", "AccountName=a;AccountKey=", BODY[:86] + "=="),
]


@pytest.mark.parametrize(("kind", "start", "rest"), VENDORS)
def test_a_vendors_format_is_found_and_blanked(kind, start, rest):
    assert [found for found, _ in find_secrets(start + rest)] == [kind]
    assert "q7Zk" not in redact(start + rest)


OPENING, CLOSING = "-----BEGIN " + "PRIVATE KEY-----", "-----END " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    "text",
    [
        "sk-your-api-key-goes-here",
        "sk-ant-api03-YOUR_KEY_HERE",
        "sk-learn-compatible-estimators",
        "xoxb-your-bot-token",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "pypi-publish-from-a-workflow-on-each-tag",
        "aws_secret_access_key = ...",
        f"{OPENING}\n...\n{CLOSING}",
        f"{OPENING}\\nMIIEvQ...\\n{CLOSING}",
        f"{OPENING}\n<your key>\n{CLOSING}",
        f'if line == "{OPENING}":',
    ],
)
def test_a_placeholder_is_no_finding(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize("closing", [CLOSING, ""])
@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", "\\\\n", "\n     2\t", "\n     2\u2192"])
def test_a_private_key_is_blanked_whole_however_its_lines_are_joined(joint, closing):
    text = joint.join([OPENING, "Proc-Type: 4,ENCRYPTED", BODY[:64], BODY[:64], closing])
    assert "q7Zk" not in redact(text)


GIVEN = """
mysql -u root -p§ db
mysqldump -p'§' db
docker login -u me -p § registry.test
az login --service-principal -p "§"
sshpass -p § ssh -p 22 host
redis-cli -h db -a § ping
mongosh -u me -p §
curl -su me:§ localhost
tool --api-key § run
tool --token=§ run
tool --client-secret "§"
["--api-key", "§", "run"]
["redis-cli", "-a", "§"]
DB_PASSWORD=§ make
PGPASSWORD=§ psql
docker run -e TOKEN=§ image
{"password": "§", "user": "me"}
{"clientSecret":"§"}
password: §
api_key = "§"
-H "Authorization: Bearer §"
-H 'X-Api-Key: §'
redis://:§@db:6379
postgres://${USER:-me}:${PW:-§}@db
"DB_PASSWORD": "${DB:-§}"
echo ${API_TOKEN:-§}
args: [--api-key, § ]
https://host.test/?token=§&page=2
""".strip().split("\n")


@pytest.mark.parametrize("encode", [str, json.dumps])
@pytest.mark.parametrize("form", GIVEN)
def test_a_short_credential_is_known_by_its_place(form, encode):
    assert redact(encode(form.replace("§", "zq1"))) == encode(form.replace("§", "[REDACTED]"))


@pytest.mark.parametrize(
    "text",
    [
        "mkdir -p dir",
        "mkdir -p login && cp -p a b",
        "docker run -p 80:80 image",
        "docker run --name mysql -p 3306:3306 mysql",
        "docker run --name mongo -p 27017:27017 mongo",
        "docker login --password-stdin host && mkdir -p dir",
        "mysql -u root -p shop",
        "sshpass -e ssh -p 22 host",
        "psql --no-password shop",
        "tool --token $TOKEN --max-tokens 5 --key-file a.pem",
        "MAX_TOKENS=4096 AUTH_MODE=oauth KEY_FILE=/a PATH=/bin",
        "postgres://app:${PASSWORD}@db http://localhost:80/a@b",
        'PASSWORD= make; echo "${TOKEN:?}"',
        "if token == other:",
    ],
)
def test_options_and_settings_that_hold_no_credential_are_kept(text):
    assert redact(text) == text
