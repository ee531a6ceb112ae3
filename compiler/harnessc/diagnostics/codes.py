"""What can go wrong while reading, selecting, emitting and writing. Findings about a whole pack are in `checks`."""

from collections.abc import Iterable
from dataclasses import dataclass

from harnessc.diagnostics.errors import PackError
from harnessc_ir import Diagnostic, Location, Severity


@dataclass(frozen=True)
class Code:
    code: str
    severity: Severity
    explanation: str

    def at(self, location: Location, message: str, help: str = "", target: str = "") -> Diagnostic:
        return Diagnostic(location, self.code, self.severity, message, help, target)

    def refusal(self, location: Location, message: str, help: str = "") -> PackError:
        return PackError(self.at(location, message, help))


def error(code: str, explanation: str) -> Code:
    return Code(code, Severity.ERROR, explanation)


def warning(code: str, explanation: str) -> Code:
    return Code(code, Severity.WARNING, explanation)


def errors_among(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [found for found in diagnostics if found.severity is Severity.ERROR]


EMPTY_PACK = error(
    "empty-pack",
    """There is nothing to build.

    A pack has `agents/`, `skills/`, `commands/`, `rules/`, `hooks/hooks.json` or `.mcp.json` at its root, or a
    `.claude/` folder, or a `.claude-plugin/marketplace.json` with a local plugin.""",
)
UNREADABLE_FILE = error(
    "unreadable-file",
    """A file of the pack cannot be opened, or is not text.

    Save it as UTF-8, with or without a byte order mark. Files beside a skill may hold any bytes.""",
)
WRONG_ENCODING = warning(
    "wrong-encoding",
    """An asset or a JSON file is not UTF-8.

    Claude Code puts a replacement character for each byte that it cannot read, and so do the bundles. A file with the
    byte order mark of UTF-16 is converted, though Claude Code cannot read it at all. Save the file as UTF-8.""",
)
OVER_LIMIT = error(
    "over-limit",
    """The input is past one of the stated limits on size, count or nesting.

    The limits keep a build's time and memory bounded. Move bulk into files beside a skill, or split the pack.""",
)
OUTSIDE_PACK = error(
    "outside-pack",
    """A symlink, include or manifest path leads out of the pack, or round in a loop.

    A build reads only the pack, so that a stranger's pack cannot copy your files into its bundles. Put the file
    itself in the pack.""",
)
PRIVATE_FILE = error(
    "private-file",
    """A hook, a server or a link needs a file that is not part of the pack.

    Files that git ignores, `.env` files, private keys, virtual environments and `node_modules` are never copied
    unasked, and without this one the bundle would not work. Commit the file, or list it under `carry` in pack.yaml.""",
)
INVALID_SYNTAX = error(
    "invalid-syntax",
    """A JSON or YAML file does not parse, or a header that restricts its asset is never closed.

    Nothing is guessed, since a half-read file would build a bundle with parts missing.""",
)
INVALID_VALUE = error(
    "invalid-value",
    """A key is missing, unknown or of the wrong type in a file whose format is fixed.

    One malformed `PreToolUse` or `PermissionRequest` hook makes Claude Code refuse the whole plugin, and a bundle
    without that hook would be unguarded.""",
)
REPAIRED_HEADER = warning(
    "repaired-header",
    """A header is not valid YAML and was recovered key by key, or it does not end in a `---` line.

    Claude Code repairs some such headers and drops every key of others; stricter harnesses skip the file. Each bundle
    gets a header that its harness reads. To silence this, put the value in double quotes or use a `|` block.""",
)
REPAIRED_SERVER = warning(
    "repaired-server",
    """Claude Code would skip an MCP server as it is written, but what was meant is plain, so the bundles have it.

    A server with a `url` needs a `type`, and each value in `args`, `env` and `headers` must be text.""",
)
DUPLICATE_KEY = warning(
    "duplicate-key",
    """A key is written twice, and only the last one counts.

    Merge the two values.""",
)
CUT_BY_COMMENT = warning(
    "cut-by-comment",
    """An unquoted description contains ` #`, where YAML starts a comment.

    The rest of the line is not part of the description. Put the value in double quotes.""",
)
UNREADABLE_TOOLS = error(
    "unreadable-tools",
    """An agent seems to have a tool list, but it cannot be read.

    An agent without a list gets every tool, so a list is never ignored. Write `tools: Read, Grep`; `tools: []` grants
    none.""",
)
MISSPELT_TOOLS = warning(
    "misspelt-tools",
    """An agent has its tool list under a key such as `allowed-tools`, which Claude Code ignores there.

    Claude Code gives that agent every tool. The bundles hold it to the list. Write `tools:` or `disallowedTools:`.""",
)
IGNORED_KEY = warning(
    "ignored-key",
    """A header key has no effect: it is a near miss for a real key, has the wrong type, or yields to another.

    For example, `tools` does not restrict a skill, and `allowed_tools` means nothing anywhere.""",
)
NO_DESCRIPTION = warning(
    "no-description",
    """An agent or skill has no description, so its first line of text stands in.

    The model chooses by description, and most harnesses drop an asset that has none.""",
)
SKIPPED_SOURCE = warning(
    "skipped-source",
    """Something that looks like part of the pack is not built.

    Skills are found at `skills/NAME/SKILL.md`, agents and commands end in `.md`, `.claude/` is read only where the
    root has no assets, and a marketplace's remote plugins are never fetched. A malformed server or hook, a missing or
    empty plugin, and a symlink that leads nowhere are skipped, as Claude Code skips them.""",
)
DIVERGED_INSTRUCTIONS = warning(
    "diverged-instructions",
    """Two instruction files of one folder are nearly copies, and each says something that the other does not.

    One of them is probably out of date. Every harness gets the shared text once, and both versions of the rest. Keep
    the shared text in `AGENTS.md`, and write `@AGENTS.md` in the other file.""",
)
CUT_INSTRUCTIONS = warning(
    "cut-instructions",
    """An instruction file is longer than a harness loads with some models, or the harness's scanner drops it.

    The rest of a long file is not sent separately, because a model with a larger context would then have it twice.
    Shorten the file, or move a part into a file that it imports, which every harness gets whole. If the scanner drops
    the file, reword the line that the warning shows.""",
)
NEAR_MISS = warning(
    "near-miss",
    """A file or folder has nearly the name, or nearly the place, at which it would be looked for.

    Examples are `Agents/`, `agent/`, `.claude-plugin/agents/` and a `hooks.json` at the root. Rename or move it.""",
)
SHADOWED_NAME = warning(
    "shadowed-name",
    """Claude Code has one name for two assets or two MCP servers, so it loads only one of them.

    Of two servers, the bundles have the one that Claude Code takes. Of two assets they have both, and the second is
    named after its path. Rename or remove one.""",
)
NEAR_COPY = warning(
    "near-copy",
    """A project has one rule, skill, agent, command or server in two places, and the two differ.

    Each harness keeps the version that it reads itself, and the others get the one that counts. Make them the same,
    or name the place that counts under `sources` in pack.yaml.""",
)
UNPORTABLE_NAME = warning(
    "unportable-name",
    """A file that ships has a name that Windows refuses, or that macOS or Windows takes for another file's.

    Those systems ignore letter case, and macOS also ignores how an accented letter is encoded. Windows refuses names
    such as `aux.md`, the characters `<>:"|?*\\`, and a dot or space at the end. Rename the file.""",
)
INVALID_DIRECTIVE = error(
    "invalid-directive",
    """A `harnessc:` comment or a `targets:` key cannot be followed.

    The directives are `include PATH`, and `only TARGET...` up to `end`, each on a line of its own. An include names a
    file from the pack's root and may not include itself.""",
)
AMBIGUOUS_ARGUMENT = warning(
    "ambiguous-argument",
    """Inline code holds `$1` or the like, which harnesses replace with an argument.

    If it is meant for awk, SQL or a shell, write `\\$1` or move it into a fenced block.""",
)
SIDECAR_MISMATCH = error(
    "sidecar-mismatch",
    """`hooks/hooks.metadata.json` does not line up with `hooks/hooks.json`.

    Each entry names the matcher group at the same position, and its fingerprint proves that. Otherwise an id, and the
    switch that turns it off, would belong to the wrong hook. After an edit, run
    `harnessc hooks fingerprint --update`.""",
)
STRAY_HOOK_KEY = warning(
    "stray-hook-key",
    """A hooks file has a key that Claude Code does not know.

    It is left out of the bundles. In a pack with a sidecar, where ids and descriptions have their own file, this is an
    error.""",
)
UNKNOWN_EVENT = warning(
    "unknown-event",
    """A hook is registered for an event that does not exist, so it would never run.

    It is left out of the bundles. Event names are case-sensitive.""",
)
UNMATCHED_SELECTOR = warning(
    "unmatched-selector",
    """A profile, override or `mcp` entry in pack.yaml matches nothing in the pack.

    Usually the asset was renamed. A selector is `kind:glob`, such as `skill:python-*`.""",
)
EXCLUDED_REFERENCE = warning(
    "excluded-reference",
    """A selected asset needs one that was left out by name.

    Selection follows references, but an explicit exclusion wins. Exclude the asset that needs it too.""",
)
NO_CURATION = error(
    "no-curation",
    """A curated bundle was asked for, and the pack has no manifest for it.

    `manifests/pi-core.json` lists each skill and command under `include`, or under `exclude` with a reason.""",
)
WIDENED_PERMISSION = warning(
    "widened-permission",
    """In one harness, something may do more than the source allows.

    The harness cannot enforce the limit, natively or by hook. Leave the asset out there with `targets:`, or record
    under `accept` in pack.yaml that you know, naming the target.""",
)
CONTEXT_BUDGET = warning(
    "context-budget",
    """A bundle sends more on every turn than its harness will take, or than `budgets` allows.

    Harnesses cut or drop descriptions without telling anyone. Build a smaller profile or shorten the largest items.""",
)
INVALID_OUTPUT = error(
    "invalid-output",
    """A file that the build would write is not one that its harness accepts, or two files have the same path.

    The usual cause is a key under `targets:` that the harness does not have.""",
)
UNPACKABLE = error(
    "unpackable",
    """`npm pack` would refuse the curated package, or leave out a file that its lock lists.

    npm drops ignore files, `.npmrc`, `.DS_Store`, `*.orig` and the like without a word. Remove the file, or exclude
    its skill.""",
)
OUTPUT_CONFLICT = error(
    "output-conflict",
    """The output folder holds a file that the build would overwrite or remove, and it is not as the build left it.

    A build owns only what `harnessc.lock.json` lists. Move the change into the source, or pass `--force`.""",
)
ALREADY_THERE = error(
    "already-there",
    """`init` or `new` would replace something, so it wrote nothing.

    Choose another folder or name, or move the file away.""",
)
OUTPUT_DRIFT = error(
    "output-drift",
    """`build --check` found an output file that differs from what the source gives.

    Run the build and commit the result.""",
)


def as_skipped(fault: Diagnostic, what: str) -> Diagnostic:
    """A fault as a warning, where Claude Code skips what has it and loads the rest."""
    return SKIPPED_SOURCE.at(fault.location, f"{fault.message}, so {what} is skipped", fault.help)


CODES = {value.code: value for value in list(globals().values()) if isinstance(value, Code)}
