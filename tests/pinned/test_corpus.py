"""ECC, a large pack that was not written for us, in every harness."""

import pytest

from tests.pinned.support import having, source_files, verified

pytestmark = pytest.mark.pinned


def test_every_source_file_is_loaded_and_none_of_the_packs_code_runs(harness, bin_dir, corpus, tmp_path):
    # The corpus starts its servers with npx. This one comes first on the PATH and only leaves a trace.
    tools = tmp_path / "bin"
    tools.mkdir()
    for program in bin_dir.iterdir():
        (tools / program.name).symlink_to(program)
    (tools / "npx").write_text(f"#!/bin/sh\ntouch '{tmp_path}/started'\n")
    (tools / "npx").chmod(0o755)

    findings = verified(corpus, harness, tools)

    assert source_files(corpus) <= {found["path"] for found in having(findings, "loaded", "passed", "explained")}
    assert {"agent", "skill"} <= {found["kind"] for found in having(findings, "invoked", "passed")}
    servers = {(found["check"], found["status"]) for found in findings if found["kind"] == "mcp"}
    compared = {("matched", "passed")} if harness == "claude" else set()
    assert servers == {("loaded", "not run"), *compared}
    assert not (tmp_path / "started").exists()
