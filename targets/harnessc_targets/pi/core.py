"""pi-core: the curated skills and prompts as an npm package that holds no code."""

import re
from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Curation, Diagnostic, Kind, Location, Severity
from harnessc_targets import pi
from harnessc_targets.emit.documents import json_file
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Quirks, Settings
from harnessc_targets.emit.render import present, render
from harnessc_targets.pi.quirks import prompt
from harnessc_targets.spec.layout import Scope, bundle_layout
from harnessc_targets.spec.outputs import File, Output
from harnessc_targets.spec.target import Feature, Support

# The names that `npm pack` leaves out at any depth, in any letter case, whatever package.json says.
_NEVER_PACKED = re.compile(
    r"\.(?:npmignore|gitignore|npmrc|git|svn|hg|DS_Store|_.*|.*\.swp)|CVS|npm-debug\.log|.*\.orig|.*[*\\].*",
    re.IGNORECASE | re.DOTALL,
)
# npm 10 packs a nested `node_modules`, but not every version does, and an install may prune it.
_NOT_KEPT = "node_modules"
_PACKAGE_NAME = re.compile(r"(?:@[a-z0-9-][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*")
_VERSION = re.compile(r"(?:(?:0|[1-9][0-9]*)\.){2}(?:0|[1-9][0-9]*)(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]|^[#+=-]")
_LIST_NUMBER = re.compile(r"^([0-9]+)(?=[.)])")


def _package(plan: Plan, settings: Settings) -> Iterator[Output]:
    pack = plan.pack
    curation = pack.curation or Curation(location=Location("pack.yaml"), package_name=pack.name)
    yield from _unpackable(plan, curation)
    package = {
        "name": curation.package_name,
        "version": pack.version,
        "license": curation.license or pack.license,
        "keywords": list(curation.keywords),
        "pi": {"skills": [f"./{plan.layout.skills}"], "prompts": [f"./{plan.layout.commands}"]},
    }
    yield json_file("package.json", present(package), "core-manifest", curation.location.path)
    placed = sorted(plan.placements.values(), key=lambda placement: placement.name)
    values = {
        "package": package,
        "curation": curation,
        "description": curation.description or pack.description,
        "has_license": bool(pack.license_text),
        "skills": [placement for placement in placed if placement.form is Kind.SKILL],
        "prompts": [placement for placement in placed if placement.form is Kind.COMMAND],
        "text": as_text,
    }
    for page in ("README.md", "CURATION.md"):
        yield File(page, render(f"pi/templates/{page}.j2", **values).encode(), curation.location.path)


def as_text(text: str) -> str:
    """On one line, with nothing that Markdown would take for a link, a tag, a block or the end of a cell."""
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def _unpackable(plan: Plan, curation: Curation) -> Iterator[Diagnostic]:
    """The package cannot be made, or its tarball would not hold what the lock lists."""

    def error(location: Location, message: str, help: str) -> Diagnostic:
        return Diagnostic(location, "unpackable", Severity.ERROR, message, help, plan.target.name)

    if not _PACKAGE_NAME.fullmatch(curation.package_name):
        message = f"npm does not accept {curation.package_name!r} as the name of a package"
        yield error(curation.location, message, "use lower-case letters, digits and hyphens in 'packageName'")
    if not _VERSION.fullmatch(plan.pack.version):
        message = f"npm does not accept {plan.pack.version!r} as the version of a package"
        yield error(curation.location, message, "give the pack a version such as 1.0.0")
    for skill in plan.pack.skills:
        if _NEVER_PACKED.fullmatch(name := plan.placement(skill).name):
            yield error(skill.location, f"npm leaves out a folder called {name!r}", "rename the skill in the manifest")
        for path in dict.fromkeys(filter(None, (_left_out(file.path) for file in skill.resources))):
            message = f"npm would leave {path!r} of the skill {skill.name!r} out of the package"
            yield error(Location(skill.source_of(path)), message, "remove or rename it, or exclude the skill")


def _left_out(path: str) -> str:
    """The path up to its first name that npm leaves out."""
    names = path.split("/")
    ends = (n for n, name in enumerate(names, 1) if name == _NOT_KEPT or _NEVER_PACKED.fullmatch(name))
    return "/".join(names[: next(ends, 0)])


QUIRKS = Quirks(adapt={Kind.COMMAND: prompt}, finish=_package)
TARGET = replace(
    pi.TARGET,
    name="pi-core",
    curated=True,
    quirks=__name__,
    manifests=(),
    mcp=None,
    hooks=None,
    layouts={Scope.BUNDLE: bundle_layout(commands="commands")},
    support=dict.fromkeys(Feature, Support.ABSENT) | {Feature.EXPLICIT_SKILLS: Support.NATIVE},
    notes={},
    listing=replace(pi.TARGET.listing, fixed_cost=300),
)
