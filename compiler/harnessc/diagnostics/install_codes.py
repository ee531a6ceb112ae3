"""What install, uninstall, repair and doctor can find."""

from harnessc.diagnostics.codes import Code, error, warning

INVALID_LEDGER = error(
    "invalid-ledger",
    """The record of what is installed cannot be read, or a newer harnessc wrote it.

    Without it nothing tells our files from yours, so nothing is changed. Restore it from version control.""",
)
UNSAFE_DESTINATION = error(
    "unsafe-destination",
    """A place that an install needs cannot be written, or a symlink leads from it out of the project.

    A project install changes only the project, whatever a cloned repository's links or ledger say.""",
)
UNMERGEABLE_FILE = error(
    "unmergeable-file",
    """A file that we share with you does not parse, or cannot be edited without changing your part of it.

    It is never taken for empty. The run stops before its first write.""",
)
STILL_REGISTERED = error(
    "still-registered",
    """A hook that you edited or added runs a script that is about to be removed.

    A hook without its script can block every tool call. Remove the hook, or pass `--force`.""",
)
INSTALL_CONFLICT = warning(
    "install-conflict",
    """A file or setting of yours, or of another pack, is where a part of this pack would go.

    It stays as it is, even with `--force`, and that part is not installed. Rename one of the two, or leave ours out
    with `--without`.""",
)
EDITED_FILE = warning(
    "edited-file",
    """An installed file or setting was changed by hand, so it is neither updated nor removed.

    Make the change in the pack instead. `--force` copies the file to `.harnessc/backups/` and then goes ahead.""",
)
MISSING_FILE = error(
    "missing-file",
    """An installed file or setting is gone.

    `harnessc repair` restores it from the pack, provided that the pack has not changed since the install.""",
)
UNFINISHED_RUN = error(
    "unfinished-run",
    """An install, repair or uninstall was stopped halfway.

    Nothing is lost. The same command, run again, finishes the job.""",
)
SHARED_FOLDER = warning(
    "shared-folder",
    """A harness reads a file or folder that was written for another one.

    It may list an asset twice, or read one without the translation that its own copy would have had.""",
)
HIDDEN_FILE = warning(
    "hidden-file",
    """A harness does not read all of a file that an install wrote to, or of one beside it.

    It reads only the first of two files, cuts a long one, or skips JSON that has comments or the like. Some of your
    instructions, or of the pack's rules or hooks, then have no effect.""",
)
BROKEN_INTERPRETER = error(
    "broken-interpreter",
    """A program that the installed hooks start is missing or does not run.

    Harnesses let a call through when a hook cannot start, so no guard is in force.""",
)
BROKEN_SCRIPT = error(
    "broken-script",
    """An installed script, or a file that one may read, has gained CRLF line ends or lost its exec bit.

    Harnesses let a call through when a hook cannot start. `harnessc repair` mends the file, and needs no pack for that.
    A project's own scripts are yours to mend. If git lost the exec bit, commit it with `git add --chmod=+x FILE`.""",
)
IGNORED_RUNTIME = error(
    "ignored-runtime",
    """Git ignores the project's runtime in `.harnessc/runtime/`, but not the hooks that start it.

    In a clone those hooks cannot start, and harnesses then let every call through. Take the pattern out of
    `.gitignore`, or run `harnessc install` again, which gives each harness a runtime beside its hooks.""",
)
IGNORED_FILE = warning(
    "ignored-file",
    """Git ignores something that the install wrote, so teammates do not get it with a clone.

    `install --check` does not miss it there. Stop ignoring it, or have each teammate run `harnessc install`.""",
)
OUT_OF_DATE = error(
    "out-of-date",
    """An installed file, or the ledger, is not what an install would write now.

    Usually a source was changed and `harnessc install` was not run afterwards. Run it, and commit the result.""",
)
NOT_PERSONAL = warning(
    "not-personal",
    """Part of an install with `--local` needs a file that git tracks or that the team's install has, and is not done.

    A personal layer changes nothing that could be committed. Install it for the team, or with `--scope user`.""",
)
NOT_LEFT_OUT = warning(
    "not-left-out",
    """A harness still gets something that `--without` leaves out for it.

    It reads the copy of another harness, or the project's own source. Leave the asset out for the others too, or move
    the source. With `--local`, a skill is switched off in the harness's settings where it has such a switch.""",
)
DUPLICATE_HOOK = error(
    "duplicate-hook",
    """A pack's hooks are registered twice for one harness.

    The usual causes are a merge that kept both sides, and a pack installed for both the project and the user.""",
)
CONSENT_NEEDED = warning(
    "consent-needed",
    """A harness skips the installed hooks or agents until you approve them.

    That decision is yours, so harnessc reads a harness's trust records and never writes them.""",
)
HOOK_CRASH = warning(
    "hook-crash",
    """A hook has failed since it was installed, and the call that it should have checked went through.

    The runtime logs each failure in `crashes.jsonl`, in its state folder.""",
)
OTHER_VERSION = warning(
    "other-version",
    """The harness is missing, or is not the version that this target was proved with.

    Harnesses change their formats and skip what they cannot read. `harnessc verify` tries yours.""",
)

CODES = {value.code: value for value in list(globals().values()) if isinstance(value, Code)}
