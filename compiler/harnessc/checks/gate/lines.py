"""The scans of every line that ships. `scanAllowlist` exempts a line from all of them."""

from collections.abc import Iterator
from functools import partial

from harnessc.checks import scan
from harnessc.checks.check import Defect
from harnessc.checks.gate.downloads import downloads
from harnessc.checks.gate.hosts import unlisted_hosts
from harnessc.checks.gate.package import Package
from harnessc.checks.text import REVOKE, SPELL_OUT, USE_TILDE
from harnessc_targets.spec.outputs import File


def curated_host(package: Package) -> Iterator[Defect]:
    """A URL in the package has a host that the manifest does not allow.

    A host passes if it is exactly in `urlAllowlistHosts` or `defaultAllowedHosts`, is below `example.com`, `.org` or
    `.net`, or is a name without a dot. The host is what follows any `user@`, and numeric and IPv6 addresses count.
    Any scheme counts, such as `postgres://`, but for local ones such as `file://`. An XML namespace is no URL.
    """
    search = partial(unlisted_hosts, frozenset(package.curation.allowed_hosts))
    return package.scan(search, "remove the URL, or add its host to safety.urlAllowlistHosts", _written(package))


def curated_download(package: Package) -> Iterator[Defect]:
    """A line in the package downloads code and runs it.

    That covers a download piped to a shell or interpreter, substituted into one, or saved and then run, and package
    runners such as `npx -y`, `npx name@version`, `uvx`, `bunx` and `pnpm dlx`. Plain `npx tsc`, `npm install` and
    `pip install` pass. Code blocks are scanned like the rest, and so is a command that is written as a list of
    words or as `command` and `args`.
    """
    hint = "use a tool that the project has installed, or exempt the line in safety.scanAllowlist"
    return package.scan(downloads, hint, _written(package))


def curated_secret(package: Package) -> Iterator[Defect]:
    """A file of the package holds what looks like a credential.

    The shapes are those of `secret`. Binary files and the generated pages are searched too, and the value is never
    printed.
    """
    return package.scan(scan.secrets, REVOKE, package.files.values())


def curated_home_path(package: Package) -> Iterator[Defect]:
    """A line in the package names a home folder.

    Unlike `personal-path`, this refuses stand-ins such as `/home/user` too. `~/`, `$HOME` and `/home/<name>` pass.
    """
    return package.scan(scan.home_paths, USE_TILDE, _written(package))


def curated_hidden_character(package: Package) -> Iterator[Defect]:
    """A text file of the package holds an invisible, control or bidirectional character.

    The characters are those of `hidden-character`, and the NUL byte. One that a header spells as an escape counts too.
    """
    texts = [file for file in package.files.values() if not _is_binary(file.content)]
    return package.scan(scan.hidden_characters, SPELL_OUT, texts, keep_nul=True)


def _written(package: Package) -> list[File]:
    """A licence has its publisher's URL, and the reason for an exclusion may quote the offending command."""
    return [file for file in package.files.values() if not package.is_generated(file)]


def _is_binary(content: bytes) -> bool:
    """Neither a NUL nor a stray byte is enough alone to take a text file out of the scan."""
    return b"\0" in content and "\ufffd" in content.decode(errors="replace")
