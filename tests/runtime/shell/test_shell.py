import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harnessc_runtime.shell import Options, git, is_read_only, parse

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def programs(text):
    return [command.argv for command in parse(text).commands if command.argv]


@pytest.mark.parametrize(
    "text",
    [
        "rm -rf b",
        "'rm' \"-rf\" \\b",
        "r\\\nm -rf \\\n b # gone",
        "$'rm' -rf b\r\n",
        "cd x && rm -rf b || true",
        "true | rm -rf b &",
        "(cd x; (rm -rf b))",
        "{ rm -rf b; }",
        'echo "a $(rm -rf b) c"',
        "echo `rm -rf b`",
        "echo ${x:-$(rm -rf b)}",
        "diff <(rm -rf b) c",
        "cat <<EOF\n$(rm -rf b)\nEOF",
        "cat <<-'EOF' >x\n\tit's\n\tEOF\nrm -rf b",
        "git commit -m \"$(cat <<'EOF'\nit's (fine\nEOF\n)\" && rm -rf b",
        "bash <<'EOF'\nrm -rf b\nEOF",
        "sh <<< 'rm -rf b'",
        "echo -n rm -rf b | sudo sh",
        "printf '%s\\n' ls 'rm -rf b' | bash -s",
        "cat <<'EOF' | sh\nrm -rf b\nEOF",
        "bash -o pipefail -lc 'cd x; sh -c \"rm -rf b\"'",
        "su root -c 'rm -rf b'",
        "eval 'rm -rf' b",
        "X=1 Y='a b' rm -rf b",
        "sudo -u root -- env -i -u A B=1 timeout -s KILL 5 nice -n 3 nohup rm -rf b",
        "env -S 'rm -rf' b",
        "ls | xargs -n 1 -I{} rm -rf b",
        "find . -name x -exec rm -rf b \\; -print",
        "2>/dev/null rm >log -rf b 2>&1",
        "if ! rm -rf b; then :; fi",
        "for f in a; do rm -rf b; done",
        'echo "$(case a in a) rm -rf b;; esac)"',
        "f() { rm -rf b; }",
        "function f { rm -rf b; }",
        "x=$(( (1 << 2) + 1 )); ((x <<= 1))\ncat <<E\n'\nE\nrm -rf b",
    ],
)
def test_a_command_is_found_wherever_the_shell_would_run_it(text):
    assert ["rm", "-rf", "b"] in programs(text)
    assert parse(text).closed


@pytest.mark.parametrize(
    "text",
    [
        "echo 'a; rm -rf b'",
        'echo "\\$(rm -rf b)"',
        "echo '$(rm -rf b)'",
        "ls # ; rm -rf b",
        "cat <<EOF\nrm -rf b\nEOF",
        "cat <<'EOF'\n$(rm -rf b)\nEOF",
        "bash run.sh <<EOF\nrm -rf b\nEOF",
        "command -v rm",
    ],
)
def test_data_is_not_a_command(text):
    assert "rm" not in [command.name for command in parse(text).commands]


def test_a_command_keeps_what_surrounds_it():
    first, second = parse("cat <<EOF 2>>log |\nbody\nEOF\nA=1 sudo /usr/bin/GIT.exe '*' *.py $X").commands
    assert [(r.operator, r.target, r.body) for r in first.redirects] == [("<<", "EOF", "body\n"), (">>", "log", "")]
    assert (second.name, second.piped, second.assignments, second.wrappers) == ("git", True, {"A": "1"}, {"sudo"})
    assert [(word.globs, word.expands) for word in second.args] == [(False, False), (True, False), (False, True)]


def test_git_is_read_after_its_global_options():
    view = git(parse("git -C 'a b' -c x=y --no-pager commit -anm -n").commands[0])
    assert (view.subcommand, view.globals.values("-c", "-C")) == ("commit", ["a b", "x=y"])
    assert Options(view.args, "-m").pairs == [("-a", ""), ("-n", ""), ("-m", "-n")]


@pytest.mark.parametrize("text", ["$(" * 5000, "eval " * 5000 + "ls", "sudo " * 5000 + "ls", "a;" * 150_000], ids=len)
def test_input_past_the_limits_says_so(text):
    assert parse(text).too_complex
    assert not is_read_only(text)


def test_a_large_here_document_is_within_the_limits():
    assert programs("cat <<'EOF' >x\n" + "some $text\n" * 300_000 + "EOF\nls") == [["cat"], ["ls"]]


@pytest.mark.parametrize(
    "text",
    [
        "cat a.py | head -n 5",
        "nl -ba a.py | sed -n '10,20p;30p'",
        "sed -n -e '/^def [a-z]/,/^$/p' -e 's/a/b/gp' a.py",
        "cd src && rg -n 'a|b$' -g '*.py' --glob=*.md src/*.py 2>/dev/null || true",
        "/bin/bash -lc 'ls -la $HOME; pwd' 2>&1",
        "find . -name '*.py' -print0 | xargs -0 wc -l | sort -rn | uniq -c",
        "git -C x --no-pager log --oneline -5 -- a.py; git diff HEAD~1; git branch -a; git stash list",
        "git branch --contains a; git tag -l 'v*'; git remote get-url origin; git stash show -p; git log -G'TODO'",
        "[ -f a ] && test -s a && cat a",
        "LC_ALL=C timeout 5 grep -r x . < /dev/null",
    ],
)
def test_reading_and_searching_is_read_only(text):
    assert is_read_only(text)


@pytest.mark.parametrize(
    "text",
    [
        *("echo x > a", "ls >> a", "ls &> a", "ls >& a", "cat <> a", "(ls) > a", "sh -c ls > a", "cat a | tee b"),
        *("sed -i s/a/b/ x", "sed -n 'w out' x", "sed 's/a/b/e' x", "sed 's/a/b/w f' x", "sed -f s x", "sed 1e x"),
        *("find . -delete", "find . -exec cat {} +", "find . -{delete,print}", "find . $'-\\x64elete'", "find *"),
        *("rg --pre=sh x", "rg -e -- --pre sh", "rg x $FLAGS", "fd -Hx rm", "sort -ro a", "sort --out=a", "uniq a b"),
        *(
            "git commit",
            "git branch x",
            "git -c core.pager=x log",
            "git log --output=a",
            "git grep -Osh x",
            "git stash",
        ),
        *("./cat a", "./env cat a", "PATH=. ls", "PATH=.; ls", "sudo ls", "time -o a ls", "printf -v PATH ."),
        *("test -v 'a[$(touch b)]'", "[ -v a ]", "uv run cat a"),
        *("git branch -v a", "git branch --merged a -d b", "git tag a", "git remote add a --list", "git stash pop"),
        *("sh", "cat a | sh", "sh a.sh", 'sh -c "ls $X"', "bash --rcfile a -ic ls", "ls | xargs sed -n p", "$X"),
        *("ls $(touch a)", "ls `ls`", "ls ${x:=1}", "ls 'a", "python -c 1", "awk 1 a", "for PATH in .; do ls; done"),
    ],
)
def test_anything_that_could_write_or_execute_is_not_read_only(text):
    assert not is_read_only(text)


SYNTAX = [*" \n;&|()<>'\"\\$`#{}=", "$(", "<<", "$'", "sh -c ", "env ", "find -exec ", "case ", "esac", "a", "1", "-"]
WRAPS = [
    "true && {}",
    "( {} )",
    'echo "$( {} )"',
    "{} | cat",
    "if a; then {}; fi",
    "sh -c {quoted}",
    "sudo bash -c {quoted}",
]


@seeded
@given(st.lists(st.sampled_from(SYNTAX), max_size=40).map("".join))
def test_any_text_parses_and_a_write_before_it_is_never_read_only(text):
    assert programs("touch x\n" + text)[0] == ["touch", "x"]
    assert not is_read_only("touch x\n" + text)


@seeded
@given(st.lists(st.text(max_size=8), max_size=5), st.lists(st.sampled_from(WRAPS), max_size=4))
def test_quoted_arguments_survive_any_nesting(args, wraps):
    text = shlex.join(["prog", *args])
    for wrap in wraps:
        text = wrap.format(text, quoted=shlex.quote(text))
    assert programs(text).count(["prog", *args]) == 1


@pytest.mark.parametrize("text", ["printf 'ls \\073 touch x' | sh", "sh <<< $'ls \\073 touch x'", "echo ls * | sh"])
def test_a_script_on_standard_input_is_never_read_only(text):
    assert not is_read_only(text)
