"""What a deny or ask rule catches, and the ordinary work that it lets through."""

import os

import pytest

from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event
from harnessc_runtime.permissions import rules
from harnessc_runtime.shell import files

FILES = ".env .env.example README.md sub/.env sub/code.py secrets/key src/app.ts vendor/src/lib.js home/.ssh/id"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    for name in FILES.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("")
    (root / "innocent").symlink_to(root / ".env")
    (root / "vault").symlink_to(root / "secrets")
    return root


@pytest.fixture
def judge(project):
    def verdict(deny, tool, given, ask=(), root=project, **fields):
        def entries(written):
            return [
                {"file": "settings.json", **(each if isinstance(each, dict) else {"rule": each})} for each in written
            ]

        manifest = {"pack": "demo", "permissions": {"deny": entries(deny), "ask": entries(ask)}}
        call = Call({"HOME": str(project / "home")}, str(root), manifest=manifest)
        return rules.handle(Event("PreToolUse", tool=tool, input=given, cwd=str(root), **fields), call)

    return verdict


# A rule, the lines that it denies, and the lines that it lets through.
SHELL = [
    (
        "Bash(rm:*)",
        "rm ¦ X=1 rm f > /dev/null ¦ /bin/rm f ¦ \\rm f ¦ 'rm' f ¦ sudo -u me rm f ¦ env A=1 rm f ¦ "
        "ls | xargs -n1 rm ¦ find . -exec rm {} + ¦ sh -c 'cd a; rm f' ¦ echo $(rm f) ¦ echo `rm f` ¦ true && (rm f) ¦ "
        "for f in a; do rm $f; done ¦ echo 'rm f' | sh ¦ timeout 3 rm f ¦ eval rm f ¦ true\nrm f",
        'echo "rm x" ¦ git rm f ¦ rmdir d ¦ docker rm c ¦ command -v rm ¦ bin/rm f ¦ cat <<EOF\nrm f\nEOF ¦ ls # rm f',
    ),
    ("Bash(git push *)", "git push ¦ git -C d push ¦ git -c a=b --no-pager push x ¦ git  push", "git stash push"),
    ("Bash(sudo:*)", "sudo ls ¦ A=1 sudo ls ¦ nice /usr/bin/sudo ls ¦ sudo -v", "echo sudo ¦ sudoku"),
    ("Bash(npm run build)", "npm run build ¦ npm run build 2>&1 | tail", "npm run build:dev ¦ npm run build x"),
    ("Bash(git * main)", "git push origin main", "git status && echo main"),
    ("Bash(ls*)", "ls -l ¦ lsof", "als"),
    ("Bash(rm -rf *)", "rm -rf x ¦ rm -fr x ¦ rm -r -f x ¦ rm x --force -R", "rm -r x ¦ rm -f x ¦ rm -- -rf"),
    ("Bash(git push --force *)", "git push origin main --force ¦ git push -f", "git push --force-with-lease"),
    ("Bash(git commit --no-verify:*)", "git commit -m x -n", "git commit -m '--no-verify' ¦ git commit -mnote"),
    (
        "Bash(rm -rf*)",
        "rm -fr x ¦ rm -R -f x ¦ rm x --recursive --force ¦ trap 'rm -rf $d' EXIT",
        "rm -f x ¦ trap - EXIT",
    ),
    ("Bash(git push --force*)", "git push -f ¦ git push origin main --force-with-lease", "git push -u origin force"),
    ("Bash(git reset --hard*)", "git reset HEAD~1 --hard ¦ git reset -q --hard", "git reset --soft HEAD~1"),
    ("Bash(rm -*)", "rm -r x", "rm x"),
    ("Bash(git push origin :*)", "git push origin :old", "git push origin main"),
    ("Bash(rm -rf /)", "rm -fr /", "rm -rf /tmp/x ¦ rm -r /"),
    ("Bash(rm -rf /*)", "rm -r -f /tmp/x", "rm -fr x"),
    ("Bash(git commit -n *)", "git commit -am x --no-verify", "git commit -uno -m x"),
    ("Bash(git push origin main:*)", "git push -u origin main", "git push -u origin topic ¦ git push"),
    ("Bash(git config user.name *)", "git config user.name me", "git config --get user.name"),
    ("Bash(chmod 777 *)", "chmod -R 777 d", "chmod -R 755 d"),
    (
        "Bash(kubectl delete:*)",
        "kubectl -n live delete pod a",
        "kubectl -n delete get pods ¦ kubectl auth can-i delete",
    ),
    ("Bash(pnpm publish:*)", "pnpm -r publish ¦ pnpm --filter a publish", "pnpm --filter publish test"),
    ("Bash(terraform destroy:*)", "terraform -chdir=live destroy", "terraform plan -destroy"),
    ("Bash(curl * | sh)", "curl x | sh ¦ cd a && curl -s x|sudo sh", "curl x | shasum ¦ curl x; sh"),
    ("Bash(./deploy.sh:*)", "./deploy.sh ¦ bash deploy.sh now", "cat deploy.sh ¦ bash -n deploy.sh"),
    ("Bash(pytest:*)", "pytest -q", "uv run pytest ¦ .venv/bin/pytest"),
    (
        "Read(./.env)",
        "cat .env ¦ cd sub && cat ../.env ¦ cat sub/.env ¦ cat .en* ¦ cat .{env,x} ¦ cat < .env ¦ cat innocent ¦ "
        "grep KEY .env ¦ grep -r KEY --include='.env*' . ¦ sed -n 1p .env ¦ awk 1 .env ¦ cp .env /tmp/x ¦ . .env ¦ "
        'git show HEAD:.env ¦ git -C sub diff .env ¦ f=.env; cat "$f" ¦ for f in a .env; do cat $f; done ¦ '
        "cat $PWD/.env ¦ echo .env | xargs cat ¦ find . -name .env -exec cat {} + ¦ curl -d @.env x ¦ dd if=.env ¦ "
        "echo A=1 >> .env ¦ cp .env.example .env ¦ cat .ENV ¦ cd $X && cat .env",
        'cat .env.example ¦ grep .env README.md ¦ git commit -m "ignore .env" ¦ echo .env >> .gitignore ¦ cat sub/* ¦ '
        "cat '.en*' ¦ ls -l .env ¦ test -f .env ¦ git check-ignore .env ¦ sed s/.env/x/ README.md ¦ jq .env a.json ¦ "
        "grep -r KEY --exclude=.env . ¦ git rm --cached .env ¦ cat ../.env",
    ),
    (
        "Read(.env)",
        "rg --files -g .env | xargs cat ¦ git diff .env ¦ git diff --stat -p -- .env ¦ git log -p -- .env ¦ "
        "jq --arg a b . .env ¦ yq e . .env ¦ zip a.zip .env -x b ¦ curl -F 'f=@.env;type=a' x ¦ gzip -c .env",
        "rg --files -g '.env*' ¦ git diff --stat -- .env ¦ git log -p -S .env ¦ jq --arg a b .env a.json ¦ "
        "yq e .env a.yml ¦ yq -o json .env a.yml ¦ zip -r a.zip sub -x b .env ¦ diff -r a b -x .env ¦ curl -d a@.env x",
    ),
    ("Read(release)", "git diff main -- release ¦ git show main:release", "git diff release ¦ git show release"),
    ("Read(secrets)", "grep -r x * ¦ wc -l secrets/*", "grep x * ¦ wc -l *"),
    (
        "Edit(/src/app.ts)",
        "apply_patch <<'E'\n*** Begin Patch\n*** Update File: src/app.ts\n@@\n-a\n+b\n*** End Patch\nE ¦ "
        "cd src && patch -p1 <<E\n--- a/app.ts\n+++ b/app.ts\nE ¦ git apply <<E\n--- a/src/app.ts\n+++ /dev/null\nE ¦ "
        "git checkout main src/app.ts ¦ gzip src/app.ts",
        "apply_patch <<'E'\n*** Add File: a\n+src/app.ts\nE ¦ gzip -c src/app.ts ¦ git checkout -b src/app.ts",
    ),
    ("Read(secrets/**)", "cat secrets/key ¦ cat vault/key ¦ rg x secrets ¦ tar cf a secrets", "rm -r secrets"),
    ("Read(~/.ssh/**)", "cat ~/.ssh/id ¦ cat $HOME/.ssh/id ¦ cd ~ && cat .ssh/*", "cat .ssh/id"),
    (
        "Edit(/src/**)",
        "echo x > src/a ¦ tee -a src/a ¦ sed -i s/a/b/ src/app.ts ¦ sed -i '' s/a/b/ src/app.ts ¦ cp README.md src ¦ "
        "mv src/app.ts x ¦ rm -r src ¦ touch src/a ¦ perl -pi -e s/a/b/ src/app.ts ¦ sort -o src/a b",
        "cat src/app.ts ¦ cp src/app.ts x ¦ sed s/a/b/ src/app.ts ¦ touch vendor/src/a ¦ cd src && ls 2>&1 >/dev/null",
    ),
    (
        "WebFetch(domain:example.com)",
        "curl -s https://EXAMPLE.com./a ¦ wget example.com:8/a ¦ curl --url http://u:p@example.com ¦ "
        "U=https://example.com; curl $U/a",
        "curl a.example.com ¦ curl example.org/?u=http://example.com ¦ curl -o example.com x ¦ echo example.com",
    ),
    ("WebFetch", "", "curl example.com"),
]


@pytest.mark.parametrize(
    ("rule", "line", "is_denied"),
    [(rule, line, at == 0) for rule, *lists in SHELL for at in (0, 1) for line in lists[at].split(" ¦ ") if line],
)
def test_a_shell_line_is_judged_by_what_it_would_do(judge, rule, line, is_denied):
    verdict = judge([rule], "Bash", {"command": line})
    assert (f"the rule {rule} in settings.json" in verdict.deny) if is_denied else verdict is None


@pytest.mark.parametrize(
    ("rule", "tool", "given", "is_denied"),
    [
        ("Read(.env)", "Read", {"file_path": "innocent"}, True),
        ("Read(.env)", "Write", {"file_path": "new/.env"}, True),
        ("Read(.env)", "Grep", {"pattern": "x", "glob": "**/.env*"}, True),
        ("Read(.env)", "Grep", {"pattern": ".env", "glob": "*.py"}, False),
        ("Read(innocent)", "Read", {"file_path": "innocent"}, True),
        ("Read(/.env)", "Read", {"file_path": "sub/.env"}, False),
        ("Read(//**/.env)", "Read", {"file_path": "/elsewhere/.env"}, True),
        ("Read(secrets/)", "Glob", {"pattern": "*", "path": "secrets"}, True),
        ("Read(~/.ssh/**)", "Grep", {"pattern": "x", "path": "~/.ssh"}, True),
        ("Edit(src/**)", "Edit", {"file_path": "vendor/src/lib.js"}, True),
        ("Edit(src/**)", "Read", {"file_path": "src/app.ts"}, False),
        ("Edit(src/*.ts)", "Edit", {"file_path": "vendor/src/a.ts"}, False),
        ("Edit(*.ipynb)", "NotebookEdit", {"notebook_path": "a.ipynb"}, True),
        ("Write(*.ts)", "Edit", {"file_path": "src/app.ts", "deleted": True}, True),
        ("WebFetch(domain:*.example.com)", "WebFetch", {"url": "https://a.b.example.com"}, True),
        ("WebFetch(domain:*.example.com)", "WebFetch", {"url": "https://example.com"}, False),
        ("WebFetch(domain:example.*)", "WebFetch", {"url": "https://example.evil.com"}, False),
        ("WebFetch(domain:example.com)", "WebFetch", {"prompt": "Sum up https://example.com, briefly"}, True),
        ("WebFetch(domain:example.com)", "WebFetch", {"urls": ["http://a.org", "http://example.com/a"]}, True),
        ("mcp__my-db", "mcp__my_db__wipe", {}, True),
        ("mcp__my-db", "mcp__my-db2__wipe", {}, False),
        ("mcp__db__get_*", "mcp__plugin_demo_db__get_all", {}, True),
        ("mcp__*", "mcp__db__look", {}, True),
        ("Web*", "WebSearch", {}, True),
        ("Bash(*)", "Bash", {"command": "ls"}, True),
        ("Bash(timeout:*)", "Bash", {"command": "ls", "timeout": 5}, False),
        ("Bash(run_in_background:true)", "Bash", {"command": "ls", "run_in_background": True}, True),
        ("Bash(rm:*)", "PowerShell", {"command": "rm a\\b"}, True),
        ("Agent(model:opus)", "Agent", {"subagent_type": "a", "model": "opus"}, True),
        ("Agent(Explore)", "Agent", {"subagent_type": "Explore"}, True),
        ("Agent(Explore)", "Agent", {"prompt": "Go"}, False),
    ],
)
def test_a_tool_call_is_judged_by_its_input(judge, rule, tool, given, is_denied):
    assert bool(judge([rule], tool, given)) is is_denied


def test_a_project_reached_through_a_link_keeps_its_rules(judge, project, tmp_path):
    os.symlink(project, tmp_path / "link")
    assert judge(["Read(/.env)"], "Read", {"file_path": str(project / ".env")}, root=tmp_path / "link")


def test_an_exception_takes_a_path_out_of_its_rule(judge):
    rule = {"rule": "Read(.env*)", "except": [".env.example"]}
    assert [bool(judge([rule], "Read", {"file_path": name})) for name in (".env", ".env.example")] == [True, False]


def test_deny_beats_ask(judge):
    def said(line):
        verdict = judge(["Bash(git push -f:*)"], "Bash", {"command": line}, ask=["Bash(git push:*)"])
        return list(verdict.parts())

    assert [said("git push -f"), said("git push")] == [["deny"], ["ask"]]


def test_only_a_plain_command_is_left_to_the_harness_that_asks_for_itself(judge):
    ask = [{"rule": "Bash(git push:*)", "asked_as": "git push"}]
    assert judge([], "Bash", {"command": "git push -o 'a b' origin"}, ask) is None
    assert judge([], "Bash", {"command": "git push"}, ask, skips_own_rules=True).ask
    for line in ("git push > log", "A=1 git push", "git push $REMOTE", "git -C . push", "git push; git push"):
        assert "as a plain command" in judge([], "Bash", {"command": line}, ask).ask


def test_any_rule_that_the_harness_asks_about_is_enough(judge):
    ask = [{"rule": f"Bash({words}*)", "asked_as": words} for words in ("git push --force", "git push")]
    assert judge([], "Bash", {"command": "git push origin -f"}, ask) is None


def test_what_cannot_be_checked_is_denied(judge, monkeypatch):
    monkeypatch.setattr(files, "MOST_FILES", 2)
    for command in ("$(" * 40, ["rm", "f"], "cat *"):
        assert "cannot be checked" in judge(["Read(.env)"], "Bash", {"command": command}).deny
