import pytest

from harnessc_ir import Field, Handler, Location
from harnessc_ir.nodes.values import parts_of

AT = Location("a")


def test_a_value_is_cut_into_text_variables_and_folders():
    value = "$A ${B}${C:-}${D:-d}/${CLAUDE_PLUGIN_ROOT:-.}${CLAUDE_PROJECT_DIR}${CLAUDE_PLUGIN_DATA}${1}"
    assert "".join(part.text for part in parts_of(value)) == value
    assert [(part.kind, part.name, part.default) for part in parts_of(value)] == [
        ("text", "", None),
        ("variable", "B", None),
        ("variable", "C", ""),
        ("variable", "D", "d"),
        ("text", "", None),
        ("pack-root", "CLAUDE_PLUGIN_ROOT", "."),
        ("project-dir", "CLAUDE_PROJECT_DIR", None),
        ("plugin-data", "CLAUDE_PLUGIN_DATA", None),
        ("text", "", None),
    ]


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ('"${CLAUDE_PLUGIN_ROOT}"/a.sh $CLAUDE_PLUGIN_ROOT/b/c;d', ["a.sh", "b/c"]),
        ("cd ${CLAUDE_PLUGIN_ROOT} && make", [""]),
        ('date > "${CLAUDE_PLUGIN_ROOT}/log"', []),
    ],
)
def test_a_command_names_the_pack_paths_that_it_reads(command, paths):
    in_header = Field("hooks", {"Stop": [{"hooks": [{"command": command}]}]}, AT)
    for owner in (Handler(location=AT, command="sh", args=("-c", command)), in_header):
        assert [each.path for each in owner.pack_paths] == paths
    assert Field("description", command, AT).pack_paths == []
