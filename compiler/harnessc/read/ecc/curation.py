"""The manifest of a curated bundle, in ECC's format."""

from harnessc.read.syntax.document import read_json
from harnessc.read.tree import Tree
from harnessc_ir import Curation, Location, ScanExemption

DEFAULT_MANIFEST = "manifests/pi-core.json"
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "[::1]", "0.0.0.0", "example.com", "example.org", "example.net")


def read_curation(tree: Tree, path: str, pack_name: str) -> Curation:
    data = read_json(tree, path).valid("curation").data
    profile, rules, skills, commands, safety = (
        data.get(key, {}) for key in ("profile", "curationRules", "skills", "commands", "safety")
    )
    hosts = (*safety.get("urlAllowlistHosts", ()), *safety.get("defaultAllowedHosts", _LOCAL_HOSTS))
    return Curation(
        location=Location(path),
        package_name=profile.get("packageName", f"{pack_name}-pi-core"),
        description=data.get("description", ""),
        license=profile.get("license", ""),
        keywords=tuple(profile.get("keywords", ("pi-package",))),
        include_rules=tuple(rules.get("include", ())),
        exclude_rules=tuple(rules.get("exclude", ())),
        skills=tuple(skills.get("include", ())),
        commands=tuple(name.removesuffix(".md") for name in commands.get("include", ())),
        renamed_skills=skills.get("rename", {}),
        excluded_skills=skills.get("exclude", {}),
        excluded_commands={name.removesuffix(".md"): why for name, why in commands.get("exclude", {}).items()},
        allowed_hosts=tuple(host.lower() for host in hosts),
        exemptions=tuple(ScanExemption(**entry) for entry in safety.get("scanAllowlist", ())),
    )
