"""The pack's folder. Every read goes through here, so none can leave the pack and all of them are on record."""

import codecs
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import PackError
from harnessc.read import private
from harnessc.read.checkout import Checkout
from harnessc.write.line_ends import PROGRAMS
from harnessc.write.paths import LOCK, parents
from harnessc_ir import Diagnostic, Kind, Location, Node, Resource

EntryType = Literal["file", "folder", "refused"]  # The last is a pipe, a device, or a symlink that leads astray.
IGNORED = "git ignores it"
OWN_INSTRUCTIONS = "CLAUDE.local.md"  # Source for a personal layer alone.
_BYTES_FOR_A_STRAY_NUL = 8  # With more of them, a file is binary, or UTF-16 with no mark.


class Tree:
    """Paths are relative to `root`. Names are compared exactly, so a pack reads the same on every file system."""

    def __init__(self, root: str, boundary: str = "", hidden: Iterable[str] = ()) -> None:
        self.root = os.path.realpath(root)
        self.boundary = os.path.realpath(boundary or root)  # A symlink may lead anywhere below this.
        self.hidden = frozenset(map(os.path.realpath, hidden))
        self.diagnostics: list[Diagnostic] = []
        self.owners: dict[Diagnostic, list[Node]] = {}  # The errors that count only if one of these is selected.
        self.searched: dict[tuple[Kind, str], None] = {}  # Each place in which assets were looked for, in order.
        self.partly_read: set[str] = set()  # The JSON files with a server or hook that is not in the IR.
        self.symlinks: set[str] = set()
        self.dangling: set[str] = set()  # The symlinks that lead nowhere.
        self.footprint: dict[str, os.stat_result] = {}  # Each folder listed and file read, by absolute path.
        self.saved: dict[str, bytes] = {}  # Each file read as text, so that the checks see the same bytes.
        self.included: set[str] = set()  # The files that a body includes.
        self.consulted: dict[str, os.stat_result | None] = {}  # Git's own files, which need not exist.
        self._listings: dict[str, dict[str, EntryType]] = {}
        self._withheld: dict[str, str] = {}  # What a listing leaves out, and why.
        self._opened: dict[str, str] = {}  # Folders that are listed only because `carry` names something in them.
        self._admitted: tuple[str, ...] = ()
        self.personal: frozenset[str] = frozenset()  # In these files and folders, what git ignores is source too.
        self._checkout = Checkout(self._consult)
        # A pack that its repository ignores whole, such as one in a virtual environment, is not kept by it.
        is_home = self.boundary == os.path.realpath(os.path.expanduser("~"))
        self._is_kept = not self._checkout.ignores(os.path.join(self.boundary, *[".claude"] * is_home), True)

    def admit(self, paths: Iterable[str]) -> None:
        """Makes these part of the pack even if they are private or ignored, as `carry` in pack.yaml asks."""
        self._admitted, self._listings, self._withheld = tuple(paths), {}, {}

    def why_withheld(self, path: str) -> str:
        """Why something that is on the disk is not part of the pack, or empty."""
        while path and self.type_of(path) is None and path not in self._withheld:
            path = posixpath.dirname(path)
        return self._withheld.get(path, "")

    def leaves_out_folder(self, path: str) -> bool:
        """Answers without listing the folder above it. The path has no symlink."""
        return bool(self._cause(path, os.path.join(self.root, path), True))

    def was_made(self, path: str) -> bool:
        """Whether an install made this shared file."""
        return False

    def why_script_is_withheld(self, path: str) -> str:
        """The same for a program that is really there. A log or a `.env` that a script names is each user's own."""
        cause = self.why_withheld(path) if path.endswith(PROGRAMS) else ""
        return cause if cause and os.path.isfile(os.path.join(self.root, path)) else ""

    def is_let_in(self, written: str) -> bool:
        """Whether this entry of `carry` is part of the pack only because it is listed."""
        path, plain = inside("", written) or "", Tree(self.root, self.boundary, self.hidden)
        return bool(plain.why_withheld(path) or private.by_content(path, b""))

    @property
    def withheld(self) -> list[str]:
        """In the folders that were listed."""
        return list(self._withheld)

    def report(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics += diagnostics

    def blame(self, diagnostics: Iterable[Diagnostic], *nodes: Node) -> None:
        """Gives the errors among these to the nodes. One that could not be read is given as a stand-in."""
        for error in codes.errors_among(diagnostics) if nodes else ():
            self.owners.setdefault(error, []).extend(nodes)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Records a refusal and carries on, so that one run finds every fault."""
        try:
            yield
        except PackError as error:
            self.report(*error.diagnostics)

    @contextmanager
    def reporting_apart(self) -> Iterator[list[Diagnostic]]:
        """Gathers what is reported meanwhile, and leaves the pack's diagnostics as they are."""
        own, self.diagnostics = self.diagnostics, []
        try:
            yield self.diagnostics
        finally:
            self.diagnostics = own

    def entries(self, folder: str) -> dict[str, EntryType]:
        if folder not in self._listings:
            self._listings[folder] = self._list(folder) if self.is_dir(folder) else {}
        return self._listings[folder]

    def type_of(self, path: str) -> EntryType | None:
        if not path:
            return "folder"
        if path.count("/") > 2 * limits.DEPTH:
            return None
        parent, _, name = path.rpartition("/")
        return self.entries(parent).get(name)

    def is_dir(self, path: str) -> bool:
        return self.type_of(path) == "folder"

    def is_file(self, path: str) -> bool:
        return self.type_of(path) == "file"

    def exists(self, path: str) -> bool:
        return self.type_of(path) in ("file", "folder")

    def has(self, path: str) -> bool:
        """Like `exists`, for a path that the build needs if it is there: one that is refused is reported."""
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            if self.type_of("/".join(parts[:depth])) == "refused":
                self.report(self._passed_over("/".join(parts[:depth])))
        return self.exists(path)

    def walk(self, folder: str, wanted: Callable[[str], bool] = lambda path: True) -> Iterator[str]:
        """The files below a folder, in order. `wanted` sees each file and folder; other builds' bundles are skipped."""
        if self.has(folder):
            yield from self._walk(folder, wanted, set(), 0)

    def _walk(self, folder: str, wanted: Callable[[str], bool], followed: set[str], depth: int) -> Iterator[str]:
        if depth > limits.DEPTH:
            self.report(codes.OVER_LIMIT.at(Location(folder), f"folders nest more than {limits.DEPTH} deep"))
            return
        for name, kind in self.entries(folder).items():
            path = posixpath.join(folder, name)
            if not wanted(path):
                continue
            if kind == "file":
                yield path
            elif kind == "refused" or (path in self.symlinks and self._loops(path, followed)):
                self.report(self._passed_over(path))
            elif LOCK not in self.entries(path):
                yield from self._walk(path, wanted, followed, depth + 1)

    def _loops(self, link: str, followed: set[str]) -> bool:
        """Following each link once for a walk also stops a chain of doubled links from multiplying the files."""
        parent = os.path.realpath(os.path.join(self.root, posixpath.dirname(link)))
        identity = os.path.join(parent, posixpath.basename(link))
        is_repeat = identity in followed
        followed.add(identity)
        return is_repeat or _is_within(parent, os.path.realpath(identity))

    def resource(self, path: str, limit: int = limits.RESOURCE_BYTES) -> Resource:
        """Raises PackError if the file is missing, unreadable, too large or private."""
        if not self.is_file(path):
            raise PackError(self._refusal(path))
        absolute = os.path.join(self.root, path)
        file = read_file(absolute, path, limit, self.footprint)
        if path not in self._admitted and (cause := private.by_content(path, file.content)):
            raise PackError(private_file(Location(path), path, cause))
        if b"\r\n" in file.content and b"\0" not in file.content and self._checkout.added_carriage_returns(absolute):
            return replace(file, content=file.content.replace(b"\r\n", b"\n"))
        return file

    def swept(self, path: str) -> Resource | None:
        """Like `resource`, for a file that is only taken along with its folder: a private one is left behind."""
        try:
            return self.resource(path)
        except PackError as error:
            if error.diagnostics[0].code != codes.PRIVATE_FILE.code:
                raise
            return None

    def text(self, path: str, limit: int = limits.CONFIG_BYTES) -> str:
        file = self.resource(path, limit)
        self.saved[path] = file.content
        return decode(file)

    def tolerant_text(self, path: str, limit: int = limits.CONFIG_BYTES) -> str:
        """Like `text`, for a file that Claude Code loads in any encoding."""
        try:
            return self.text(path, limit)
        except PackError as error:
            if (content := self.saved.get(path)) is None:
                raise
            is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            converted = content.decode("utf-16" if is_wide else "utf-8", "replace").encode()
            if converted.count(b"\0") * _BYTES_FOR_A_STRAY_NUL < len(converted):
                converted = converted.replace(b"\0", "\ufffd".encode())
            text, location = decode(Resource(path, converted)), error.diagnostics[0].location
            self.saved[path] = converted
            fault = "is UTF-16, which Claude Code cannot read" if is_wide else "is not UTF-8, so characters are lost"
            self.report(codes.WRONG_ENCODING.at(location, f"the file {fault}", "save it as UTF-8"))
            return text

    def _passed_over(self, path: str) -> Diagnostic:
        """Nothing is missing from a bundle for want of a link that leads nowhere in the source either."""
        if path in self.dangling:
            return codes.SKIPPED_SOURCE.at(Location(path), "this symlink leads nowhere", "correct or remove it")
        return self._refusal(path)

    def _refusal(self, path: str) -> Diagnostic:
        if cause := self.why_withheld(path):
            return private_file(Location(path), path, cause)
        if path not in self.symlinks:
            return _unreadable(path, "it is not a regular file" if self.type_of(path) else "there is no such file")
        if path in self.dangling:
            return _unreadable(path, "it is a symlink that leads nowhere")
        message = "this symlink leads out of the pack, or round in a loop"
        return codes.OUTSIDE_PACK.at(Location(path), message, "replace it with the file or folder itself")

    def folders_changed_only_by(self, out: str) -> list[str]:
        """The folders above `out` that still list what they did. Making `out` changes their status and nothing else."""
        again, below = Tree(self.root, self.boundary, self.hidden), os.path.realpath(out)
        again.admit(self._admitted)
        above = (folder for folder in self._listings if _is_within(below, os.path.join(self.root, folder).rstrip("/")))
        return [os.path.join(self.root, folder) for folder in above if again.entries(folder) == self._listings[folder]]

    def _list(self, folder: str) -> dict[str, EntryType]:
        absolute = os.path.join(self.root, folder)
        real = os.path.realpath(absolute) if self.symlinks else absolute.rstrip("/") or "/"
        try:
            self.footprint[absolute] = os.stat(absolute)
            with os.scandir(absolute) as listing:
                found = {entry.name: self._classify(folder, real, entry) for entry in listing}
        except OSError as error:
            self.report(_unreadable(folder or ".", error.strerror or str(error)))
            return {}
        return {name: kind for name in sorted(found) if (kind := found[name])}

    def _classify(self, folder: str, real_folder: str, entry: os.DirEntry[str]) -> EntryType | None:
        path, real = posixpath.join(folder, entry.name), os.path.join(real_folder, entry.name)
        if real in self.hidden:
            return None
        cause = self._cause(path, real, entry.is_dir(follow_symlinks=False))
        if not cause and entry.is_symlink():
            self.symlinks.add(path)
            real = os.path.realpath(real)
            is_output = any(_is_within(real, hidden) for hidden in self.hidden)
            if not os.path.lexists(real):  # A loop resolves to one of its own links.
                self.dangling.add(path)
            if is_output or not os.path.exists(real) or not _is_within(real, self.boundary):
                return "refused"
            # A link is as private as what it leads to, and as any folder on the way there.
            while not cause and real != self.boundary:
                cause, real = self._cause(path, real, os.path.isdir(real)), os.path.dirname(real)
        if cause:
            self._withheld[path] = cause
            return None
        return "folder" if entry.is_dir() else "file" if entry.is_file() else "refused"

    def _cause(self, path: str, real: str, is_folder: bool) -> str:
        """Why the entry at `path`, which is or leads to `real`, is not part of the pack."""
        if path in self._admitted or (self.personal and path == OWN_INSTRUCTIONS):
            return ""
        cause = private.by_name(os.path.basename(real))
        if is_folder and not cause and private.is_environment(real):
            cause = private.INSTALLED
        # Inside what was admitted although git ignores it, git ignores everything, and packages nest.
        for admitted in self._admitted:
            if _is_within(path, admitted, "/") and self._is_foreign(admitted):
                return "" if cause == private.INSTALLED else cause
        cause = cause or self._opened.get(posixpath.dirname(path), "")
        is_kept = self._is_kept and not (self.personal and not self.personal.isdisjoint((path, *parents(path))))
        cause = cause or (IGNORED if is_kept and self._checkout.ignores(real, is_folder) else "")
        if any(_is_within(admitted, path, "/") for admitted in self._admitted):
            self._opened[path] = cause
            return ""
        return cause

    def _is_foreign(self, folder: str) -> bool:
        is_installed = private.INSTALLED in map(private.by_name, folder.split("/"))
        return is_installed or self._checkout.ignores(os.path.normpath(os.path.join(self.root, folder)), True)

    def _consult(self, file: str) -> None:
        self.consulted[file] = os.stat(file) if os.path.exists(file) else None


def private_file(location: Location, path: str, cause: str) -> Diagnostic:
    message = f"'{path}' is needed, but is not part of the pack: {cause}"
    return codes.PRIVATE_FILE.at(location, message, "to publish it all the same, list it under 'carry' in pack.yaml")


def read_file(absolute: str, shown: str, limit: int, footprint: dict[str, os.stat_result]) -> Resource:
    try:
        shown.encode()
        with open(absolute, "rb", buffering=0) as file:
            status = footprint[absolute] = os.fstat(file.fileno())
            if status.st_size > limit:
                message = f"the file is larger than the limit of {limits.size_in_words(limit)}"
                raise codes.OVER_LIMIT.refusal(Location(shown), message)
            return Resource(shown, file.read(), bool(status.st_mode & 0o100))
    except OSError as error:
        raise PackError(_unreadable(shown, error.strerror or str(error))) from error
    except UnicodeEncodeError as error:
        raise PackError(_unreadable(shown.encode(errors="replace").decode(), "its name is not UTF-8")) from error


def decode(file: Resource) -> str:
    try:
        text = file.content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        location = Location(file.path, file.content.count(b"\n", 0, error.start) + 1)
        raise codes.UNREADABLE_FILE.refusal(location, "the file is not UTF-8 text", "save it as UTF-8") from error
    if "\0" in text:
        location = Location(file.path).after(text, text.index("\0"))
        raise codes.UNREADABLE_FILE.refusal(location, "the file has a NUL byte, so it is not UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def inside(folder: str, written: str) -> str | None:
    """A path as someone wrote it in `folder`, made relative to the pack; None if it leads out."""
    path = posixpath.normpath(posixpath.join(folder, written))
    return None if path.startswith(("/", "../")) or path == ".." else "" if path == "." else path


def _is_within(path: str, folder: str, separator: str = os.sep) -> bool:
    return path == folder or path.startswith(folder.rstrip(separator) + separator)


def _unreadable(path: str, cause: str) -> Diagnostic:
    return codes.UNREADABLE_FILE.at(Location(path), f"cannot be read: {cause}")
