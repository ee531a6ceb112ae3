"""Where things go. One emitter serves the bundle and both kinds of install, because the places are data."""

from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import partial

from harnessc_ir import Kind


class Scope(StrEnum):
    BUNDLE = "bundle"
    PROJECT = "project"
    USER = "user"


@dataclass(frozen=True, kw_only=True)
class Home:
    """The base folder of a user layout: `$variable/below` when the variable is set, else `~/default`."""

    default: str
    variable: str = ""
    below: str = ""


@dataclass(frozen=True, kw_only=True)
class FileList:
    """A setting that lists files of instructions."""

    file: str
    keys: tuple[str, str] | tuple[str]
    first: tuple[str, ...] = ()  # What must stand in it before a file of ours.


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Paths are relative to the base (the bundle, the project or the home), and `{pack}` is the pack's name.

    An empty `agents`, `commands` or `rules` means that the harness has no such thing there, and the kind is lowered.
    """

    scope: Scope
    skills: str
    support: str  # A folder that the harness does not scan, for the runtime and the pack's own scripts.
    agents: str = ""
    commands: str = ""
    rules: str = ""
    context: str = ""  # The file for always-on rules; without one they go into `rules`.
    context_key: str = ""  # That file is TOML, and the text goes into its string of this name.
    context_list: FileList | None = None  # The harness reads that file because this setting names it.
    context_cap: int = 0  # The size past which the harness cuts that text, if it does.
    raised_cap: int = 0  # What a setting of ours raises that to, for a project's own instructions.
    context_by_hook: bool = False  # The harness never reads the file; the dispatcher delivers it at session start.
    hooks: str = ""
    mcp: str = ""
    root: str = ""  # How a hook or server command names the base.
    text_root: str = ""  # How the body of an asset names the base, if it can.
    prefix: str = ""  # What the harness puts before the names of the pack's assets.
    prefixed: frozenset[Kind] = frozenset(Kind)  # The forms that get it.
    namespaced: bool = False  # A person types the pack's name before each of its names, so no built-in hides one.
    in_place: bool = False  # The pack is the base's own `.claude/`, so its scripts run where they are.
    mirrors: bool = False  # The base is the plugin that the pack was read from, with each file at its own path.
    home: Home | None = None
    reads_too: tuple[str, ...] = ()  # Paths of other harnesses that this one also loads, such as `.claude/skills`.
    first_found: tuple[tuple[str, str], ...] = ()  # Pairs of files of which it reads the second only without the first.
    hook_variable: str = ""  # Names the project, and is set only for a hook that this harness starts.
    own_skills: str = ""  # A folder of skills that the harnesses which share `skills` do not read.
    # Set by an install for harnesses that share `skills`, so that they agree on its names and hold no command there.
    shares_skills: bool = False
    reserved_skills: frozenset[str] = frozenset()
    keeps_own_runtime: bool = False  # Set by an install into a project where the shared runtime would not be committed.

    def named(self, pack: str) -> "Layout":
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{k: v.replace("{pack}", pack) for k, v in values.items() if type(v) is str})  # type: ignore[arg-type]


# The three layouts, with the places on which nearly all harnesses agree.
bundle_layout = partial(Layout, scope=Scope.BUNDLE, skills="skills", support="harnessc")
project_layout = partial(Layout, scope=Scope.PROJECT, skills=".agents/skills")
user_layout = partial(Layout, scope=Scope.USER, skills="skills", support="harnessc/{pack}")
