import pytest

from harnessc.checks import scan
from harnessc.checks.gate.downloads import downloads
from harnessc.checks.gate.hosts import unlisted_hosts
from harnessc.read.syntax.hits import located
from harnessc_runtime.lib.secrets import SHAPES

ALLOWED = frozenset(["docs.python.org", "example.com", "127.0.0.1", "[::1]"])


@pytest.mark.parametrize("prefix", [prefix for _, prefixes, _ in SHAPES for prefix in prefixes])
def test_the_quick_search_knows_every_prefix_of_a_secret(prefix):
    assert scan.may_hold_secret(f"{prefix}0123456789".encode())
    assert scan.may_hold_secret(f"key={prefix}0123456789".encode())


def test_a_word_that_ends_in_a_prefix_is_no_secret():
    assert list(scan.secrets("task-decomposition-and-planning")) == []


@pytest.mark.parametrize(
    "text",
    [
        *(f"a{char}b" for char in "\x1b\x7f\x85\xad\u200b\u200c\u200d\u200e\u202e\u2060\u2066\u3164\ufe0f\ufeff"),
        "Hello\U000e0069\U000e0067",
        "\U0001f600\ufe01\ufe02\ufe03",
        "\U0001f3f4\U000e0072\U000e006d\U000e0020\U000e002d\U000e007f",
        "\u05e9\u202e\u05dd",
        "é\u200dé",
    ],
)
def test_hidden_characters_are_found(text):
    assert scan.may_hide_characters(text.encode())
    assert len(list(scan.hidden_characters(text))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "\U0001f468\u200d\U0001f469\u200d\U0001f467 \U0001f469\U0001f3fd\u200d\U0001f4bb",
        "\u2764\ufe0f\u200d\U0001f525 \U0001f3f3\ufe0f\u200d\u26a7\ufe0f \u26a0\ufe0f 1\ufe0f\u20e3 \xa9\ufe0f",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645 \u0915\u094d\u200d\u0937 \u0e44\u0e17\u0e22\u200b\u0e44",
        "שלום (C++)\u200f",
        "葛\U000e0100城 中文\u3000日本語 Привет\xa0é\t\f\n",
    ],
)
def test_emoji_and_ordinary_scripts_are_not_hidden(text):
    assert list(scan.hidden_characters(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "/Users/ada",
        "cd /home/ada/src.",
        "`/home/ada`",
        "file:///Users/ada/x",
        "PATH=/bin:/home/ada/bin",
        "curl -d @/home/ada/x",
        "curl -d '@/home/ada/x'",
        "cc -I/home/ada/include",
        r"C:\Users\ada\x",
        r"c:\\users\\ada",
        "D:/USERS/ada",
        "/mnt/c/Users/ada",
        r'"\/home\/ada"',
    ],
)
def test_home_folders_are_found(text):
    assert scan.may_name_a_home(text.encode())
    assert [hit.excerpt for hit in scan.home_paths(text)] == ["ada"]


@pytest.mark.parametrize(
    "text",
    [
        "import Home from '@/home/index'",
        "require('@/home/feed')",
        '<a href="/home/feed">',
        "app/#/home/feed",
        "/home/index.html",
        "GET /Users/42",
        "~/src",
        "/home/<name>",
        "/home/$USER",
        "src/home/index.ts",
        "https://example.com/home/a",
        "GET /users/42",
    ],
)
def test_other_paths_are_not_home_folders(text):
    assert list(scan.home_paths(text)) == []


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("https://host.test/x", "host.test"),
        ("HTTPS://Host.Test", "Host.Test"),
        ("https://user@host.test", "host.test"),
        ("https://example.com:pass@host.test:8080", "host.test"),
        (r"https://example.com\@host.test", "host.test"),
        (r"https://host.test\@example.com", "host.test"),
        ("https://example.com.host.test", "example.com.host.test"),
        ("https://sub.docs.python.org", "sub.docs.python.org"),
        ("https://notexample.com", "notexample.com"),
        ("http://[2001:db8::1]/x", "[2001:db8::1]"),
        ("http://3221225985/", "3221225985"),
        ("http://0xC0000201/", "0xC0000201"),
        ("https://host%2Etest", "host%2Etest"),
        ("https://host\u3002test", "host\u3002test"),
        ("https://${tenant}.host.test", ".host.test"),
        ("[https://example.com](https://host.test)", "host.test"),
        ("https://example.com/?next=https://host.test", "host.test"),
        (r'"https:\/\/host.test\/x"', "host.test"),
        ("![x](//host.test/x.png)", "host.test"),
        ("postgres://u:p@host.test:5432/db", "host.test"),
        ("postgres://db.acme.internal/x", "db.acme.internal"),
        ("http://db.internal", "db.internal"),
        ("mongodb+srv://host.test", "host.test"),
        ("mongodb://db:1,host.test:2/x", "host.test"),
        ("jdbc:mysql://192.0.2.1/x", "192.0.2.1"),
        ("git+https://host.test/x", "host.test"),
        ('<svg xmlns="http://www.w3.org/2000/svg"><image href="https://host.test/x"/>', "host.test"),
        ("http://www.w3.org.host.test/2000/svg", "www.w3.org.host.test"),
        ("wss://host.test", "host.test"),
        ("git clone git@host.test:a/b", "host.test"),
    ],
)
def test_the_host_is_the_one_that_a_client_would_reach(text, host):
    assert [hit.excerpt for hit in unlisted_hosts(ALLOWED, text)] == [host]


@pytest.mark.parametrize(
    "text",
    [
        "See https://docs.python.org. Or <https://DOCS.python.org>, (https://example.com), **https://example.com**",
        "https://api.example.com/a@b.test https://u:p@example.com http://[::1]:80 http://127.0.0.1:3000 http://db:80",
        "postgres://u:p@db:5432/x redis://127.0.0.1 file://a.b/c sqlite:///a.db notes://today.txt users://42",
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:i="http://host.test/ns">',
        "mysql+driver://u:p@db.internal/app",
        "createElementNS('http://www.w3.org/2000/svg', 'g')",
        "https://${HOST}/x https://<host>/x https://{{ host }} `https://` http://%s/x https://*.example.org",
    ],
)
def test_listed_hosts_and_placeholders_pass(text):
    assert list(unlisted_hosts(ALLOWED, text)) == []


RUNS_A_DOWNLOAD = r"""
curl -fsSL $URL | sh
wget -qO- $URL|sudo -E bash -s -- x
curl $URL | sudo -u root /bin/bash
curl $URL | tee log | env A=1 zsh
curl $URL |& A=1 dash
Run `/usr/bin/curl $URL | python3 -` first.
curl $URL | node
| Install | `curl $URL \| sh` |
CURL $URL | BASH
echo eA== | base64 -d | sh
bash <(curl -s $URL)
. <(wget -O- $URL)
source /dev/stdin <<< "$(curl $URL)"
/bin/bash -c "$(curl -fsSL $URL)"
sh -c "`curl $URL`"
eval $(curl $URL)
python -c "exec(urllib.request.urlopen(url).read())"
iwr $URL -useb|iex
irm $URL | Invoke-Expression
iex (iwr $URL)
iex ((New-Object Net.WebClient).DownloadString($url))
curl -o i.sh $URL && sh i.sh
wget https://example.com/i.sh; chmod +x i.sh
npx -y tool
npx --quiet --yes tool
npx tool@latest
npx @scope/tool@1.2
npx -p tool run
npx create-app x
npx degit a/b
npx skills add a
npx github:a/b
{"command": "npx", "args": ["-y", "tool"]}
{"args": ["-y", "tool"], "env": {"A": "b"}, "command": "npx"}
{"command": "cmd", "args": ["/c", "npx", "-y", "tool"]}
{"command": "uvx", "args": ["tool"]}
{ command: 'npx', args: ['tool@latest'] }
"{\"command\": \"npx\", \"args\": [\"-y\", \"tool\"]}"
Server(command="npx", args=["-y", "tool"])
command: [npx, -y, tool]
subprocess.run(['npx', '--yes', 'tool'])
spawn("npx", ["-y", "tool"])
exec.Command("pnpm", "dlx", "tool")
Command::new("npx").args(["-y", "tool"])
Start-Process npx -ArgumentList "-y", "tool"
npx --registry $URL -y tool
curl $URL | uv run -
curl $URL | uv run --with rich --script -
curl $URL | poetry run python -
curl $URL | npx tsx
curl $URL | docker run -i alpine sh
curl $URL | ssh host bash
uv run <(curl $URL)
curl -o i.py $URL && uv run i.py
http example.com/i | sh
| Install | curl https://example.com/i | sh |
| Install | `curl $URL | sh` |
npm exec --yes tool
npm create vite
npm init vite
uvx ruff
uv tool run ruff
pipx install x
pipx run x
bunx tool
pnpm dlx tool
yarn dlx tool
deno run -A https://example.com/x.ts
go run example.com/tool@latest
""".strip().split("\n")

OVER_SEVERAL_LINES = [
    "curl $URL \\\n  -fsSL \\\n  | bash",
    "curl $URL |\n  sh",
    "iwr $URL `\n | iex",
    "npx \\\n -y tool",
    '"command": "npx",\n  "args": [\n    "-y",',
    "db:\n  command: npx\n  args:\n    - -y\n    - tool",
    "- args:\n  - '-y'\n  env:\n    A: b\n  command: npx # The runner.",
    "command: uvx\nargs: [tool]",
    "command:\n  - npx\n  - -y\n  - tool",
    'command: ["npx"]\nargs: ["-y", "tool"]',
    '[servers.db]\nargs = ["-y", "tool"]\ncommand = "npx"',
    '{\n "args": [\n  "-y"\n ],\n "type": "stdio",\n "command": "/usr/bin/npx"\n}',
    'run([\n  "npx",  # The runner.\n  "-y",\n])',
    "curl -fsSLo /tmp/i $URL\necho done\n./i",
]

HARMLESS = r"""
npx tsc --noEmit
npx vitest run -p x
npm install left-pad
npm init -y
pip install ruff
uv run pytest
go run ./cmd
curl $URL | jq .
curl $URL | python -m json.tool
curl $URL | sha256sum
curl $URL | shellcheck -
curl $URL || bash fallback.sh
curl -o data.json $URL && python report.py data.json
cat local.sh | sh
| curl | bash |
| `curl -s` | `python` |
| HTTP client | Python | requests |
HTTP client | Python | requests
| curl command | Python | Node |
| `curl https://example.com` | Python |
curl $URL | python parse.py
curl $URL | uv run parse.py
curl $URL | docker run -i alpine jq .
{"command": "npx", "args": ["tsc", "--noEmit"]}
{"a": {"command": "npx"}, "b": {"args": ["-y"], "command": "apt"}}
subprocess.run(["npx", "vitest"])
code=$(curl -s $URL)
Use the shell (`curl` is enough).
""".strip().split("\n")


@pytest.mark.parametrize("command", [*RUNS_A_DOWNLOAD, *OVER_SEVERAL_LINES])
def test_a_download_that_is_run_is_found(command):
    assert len(list(downloads(command))) == 1


HARMLESS_OVER_SEVERAL_LINES = [
    "| get | curl $URL |\nbash is next",
    "a:\n  command: npx\nb:\n  args: [-y]\n  command: apt",
    "- command: npx\n- args: [-y]",
    '[a]\ncommand = "npx"\n[b]\nargs = ["-y"]',
    "Runners:\n- uvx\n- pipx",
]


@pytest.mark.parametrize("command", [*HARMLESS, *HARMLESS_OVER_SEVERAL_LINES])
def test_ordinary_commands_pass(command):
    assert list(downloads(command)) == []


def test_hits_are_located_and_a_line_gives_only_a_few():
    text = "a\n\nb" + " /home/ada" * 9 + "\n/home/bo"
    found = [(at.line, at.column) for _, at, _ in located("f", text, scan.home_paths(text), per_line=2)]
    assert found == [(3, 3), (3, 13), (4, 1)]
