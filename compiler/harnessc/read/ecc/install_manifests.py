"""ECC's install manifests, read as profiles."""

from collections.abc import Iterable, Mapping
from typing import Any

from harnessc.read.config import Profile, Selector
from harnessc.read.syntax.document import read_json
from harnessc.read.tree import Tree


def read_install_manifests(tree: Tree) -> tuple[dict[str, Profile], dict[str, tuple[Selector, ...]]]:
    """The profiles, and the components (such as `lang:python`) that `--with` and `--without` may name."""
    modules, profiles, components = (_read(tree, name) for name in ("modules", "profiles", "components"))
    by_id = {module["id"]: module for module in modules or ()}
    return (
        {
            name: Profile(profile.get("description", ""), include=_paths(_needed(profile["modules"], by_id), by_id))
            for name, profile in (profiles or {}).items()
            if by_id
        },
        {component["id"]: _paths(component["modules"], by_id) for component in components or ()},
    )


def _read(tree: Tree, name: str) -> Any:
    path = f"manifests/install-{name}.json"
    return read_json(tree, path).valid("install-manifest").data.get(name) if tree.has(path) else None


def _needed(wanted: Iterable[str], modules: Mapping[str, Any]) -> list[str]:
    found = list(dict.fromkeys(wanted))
    seen = set(found)
    for name in found:
        found += [other for other in modules.get(name, {}).get("dependencies", ()) if other not in seen]
        seen.update(modules.get(name, {}).get("dependencies", ()))
    return found


def _paths(wanted: Iterable[str], modules: Mapping[str, Any]) -> tuple[Selector, ...]:
    return tuple(
        Selector(f"path:{path.rstrip('/')}") for name in wanted for path in modules.get(name, {}).get("paths", ())
    )
