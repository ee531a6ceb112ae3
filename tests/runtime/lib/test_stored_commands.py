import pytest

from harnessc_runtime.lib.stored_commands import without_bodies


@pytest.mark.parametrize(
    "line",
    [
        "cat > a <<'EOF'\nPRIVATE\nEOF\nmake",
        "cat <<-\\EOF | tee a\r\n\tPRIVATE\r\n\tEOF\r\nmake",
        'cat <<A <<"B b"\nPRIVATE\nA\nPRIVATE\n B b\nPRIVATE\nB b\nmake',
        'git commit -m "$(cat <<EOF\nPRIVATE\nEOF\n)" && make',
        "make; bash -c 'cat > a <<EOF\nPRIVATE\nEOF'",
        "make; cat > a <<EOF\nPRIVATE",
        "tee a <<< 'x PRIVATE'; make",
        'echo "x; \\" PRIVATE" >> a && make',
        "{ echo PRIVATE; printf '%s' PRIVATE; } > a; make",
        "echo PRIVATE | docker login --password-stdin; make",
        "make; bash -c 'echo PRIVATE > a'",
        "sed -i.bak -e 's/a/PRIVATE/' -e s/PRIVATE/b/ a; make",
        "python3 -u -c \"open('a', 'w').write('PRIVATE')\"; make",
        "apply_patch '*** Begin Patch\n+PRIVATE\n*** End Patch'; make",
        "Set-Content a -Value 'PRIVATE'; make",
    ],
)
def test_the_text_of_a_file_is_left_out_and_the_commands_stay(line):
    kept = without_bodies(line)
    assert "PRIVATE" not in kept
    assert "make" in kept
    assert without_bodies(kept) == kept


@pytest.mark.parametrize(
    "line", ["make test 2>&1 || echo failed", "sed -n '1,9p' a", "rg -e 'a b' src > found", "cd 'a b'\nls \"c\""]
)
def test_a_line_without_any_is_unchanged(line):
    assert without_bodies(line) == line
