import hashlib
import json
import tarfile

import pytest

from harnessc.build.request import pack_folder
from harnessc.verify.sandbox.workspace import Sandbox
from tests.support import run

pytestmark = pytest.mark.pinned

LOCK = "harnessc.lock.json"


def test_the_tarball_holds_exactly_the_lock_and_loads_offline(bin_dir, tmp_path):
    assert run("build", "@core", "--target", "pi-core", "--out", str(tmp_path)).exit_code == 0
    locked = json.loads((tmp_path / "pi-core" / LOCK).read_text())["files"]
    with open(f"{pack_folder('@core')}/manifests/pi-core.json") as file:
        curation = json.load(file)
    renamed = curation["skills"].get("rename", {})
    wanted = {f"skill:{renamed.get(name, name)}" for name in curation["skills"]["include"]}
    wanted |= {name.removesuffix(".md") for name in curation["commands"]["include"]}

    with Sandbox(bin_dir) as box:
        packed = box.run(["npm", "pack", "--offline", "--no-update-notifier", tmp_path / "pi-core"]).stdout.strip()
        with tarfile.open(box.project / packed) as tarball:
            hashes = {
                member.name.removeprefix("package/"): hashlib.sha256(tarball.extractfile(member).read()).hexdigest()
                for member in tarball
            }
        assert hashes.pop(LOCK)
        assert hashes == {path: entry["sha256"] for path, entry in locked.items()}

        box.run(["tar", "-xzf", packed, "-C", box.root])
        argv = ["pi", "--mode", "rpc", "--no-session", "--no-extensions", "--extension", box.root / "package"]
        output = box.run(argv, {"PI_OFFLINE": "1"}, stdin='{"type": "get_commands"}\n')

    [answer] = [record for record in output.records if record.get("command") == "get_commands"]
    commands = answer["data"]["commands"]
    assert {command["name"] for command in commands if command["sourceInfo"]["source"] != "builtin"} == wanted
