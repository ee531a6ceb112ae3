import json

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request, pack_folder
from harnessc.verify.prove import ProofOptions, probe_of, prove_all
from harnessc_targets import TARGETS, load_target
from tests.support import run

HARNESSES = [name for name in TARGETS if probe_of(load_target(name)) and not load_target(name).curated]
CORE = pack_folder("@core")


def built(pack, harness, **selection):
    compilation = compile_pack(Request(pack=str(pack), targets=(harness,), **selection))
    assert compilation.ok, compilation.diagnostics
    (bundle,) = compilation.bundles
    return bundle


def verified(pack, harness, bin_dir, *flags):
    """The findings of a `harnessc verify` that passed."""
    result = run("verify", str(pack), "--target", harness, "--bin-dir", str(bin_dir), "--format", "json", *flags)
    (proof,) = json.loads(result.stdout)["targets"]
    misses = [f"{f['path']} not {f['check']}: {f['message']}" for f in proof["findings"] if f["status"] == "missed"]
    assert not misses, f"{len(misses)} missed:\n" + "\n".join(misses[:20])
    assert (proof["status"], result.exit_code) == ("passed", 0), proof["message"]
    assert proof["version"] == load_target(harness).proved_with
    return proof["findings"]


def proved(pack, harness, bin_dir, tamper=lambda folder: None, everything=True, **selection):
    """The proof of the pack's one bundle, which `tamper` may damage."""
    request = Request(str(pack), (harness,), **selection)
    options = ProofOptions(bin_dir=bin_dir, everything=everything, tamper=tamper)
    (proof,) = prove_all(request, [built(pack, harness, **selection)], options)
    return proof


def having(findings, check, *statuses, kind=None):
    return [f for f in findings if f["check"] == check and f["status"] in statuses and kind in (None, f["kind"])]


def source_files(pack):
    """Found with no help from the reader, so that an asset which it skips is missed too."""
    patterns = ("agents/*.md", "skills/*/SKILL.md", "commands/*.md", "rules/*/*.md")
    files = {path.relative_to(pack).as_posix() for pattern in patterns for path in pack.glob(pattern)}
    return {path for path in files if not path.endswith("/README.md")}
