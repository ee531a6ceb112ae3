"""What the arguments of each search program mean."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from harnessc_runtime.shell.lexer import Word
from harnessc_runtime.shell.options import Options

# ripgrep's common file types, with their extensions.
_TYPES = {
    **{name: name for name in ("cs", "css", "go", "java", "json", "lua", "php", "sql", "swift", "toml", "txt")},
    **dict.fromkeys(("py", "python"), "py,pyi"),
    **dict.fromkeys(("ts", "typescript"), "ts,tsx,cts,mts"),
    **dict.fromkeys(("md", "markdown"), "md,mdx"),
    "c": "c,h",
    "cpp": "cc,cpp,cxx,h,hh,hpp",
    "csharp": "cs",
    "html": "htm,html",
    "js": "js,jsx,cjs,mjs,vue",
    "kotlin": "kt,kts",
    "ruby": "rb",
    "rust": "rs",
    "sh": "sh,bash,zsh",
    "yaml": "yaml,yml",
}
_GREP_VALUES = "-e -f -m -A -B -C --regexp --file --max-count --context --after-context --before-context --max-depth"
_VALUES = {
    "rg": f"{_GREP_VALUES} -g -t -T -d -j -M -E -r --glob --iglob --type --type-not --color --sort --replace "
    "--sortr --threads --max-columns --max-filesize --encoding --engine",
    "grep": f"{_GREP_VALUES} -d -D --include --exclude --exclude-dir",
    "fd": "-e -E -t -d -S --extension --exclude --type --max-depth --size --color --search-path",
}
# Options whose effect cannot be worked out from the command line.
_OPAQUE = ("-f", "--file", "--ignore-file", "--exclude-from", "--type-add", "--type-clear", "--help", "--version")


class Search:
    def __init__(self, terms: Sequence[str], roots: Sequence[str] = (), depth: int | None = None) -> None:
        self.terms = list(terms)  # Patterns, where the file's stem is looked for, as it is in `includes` and `roots`.
        self.roots = list(roots)  # As written; none means the working folder.
        self.depth = depth  # How many levels below a root it reaches.
        self.includes: list[list[str]] = []  # A file must match one glob of each list.
        self.excludes: list[str] = []
        self.base = ""  # The working folder, if known.
        self.reads_stdin = False
        self.doubtful = False

    def keep(self, patterns: Sequence[str]) -> None:
        """Adds filters in ripgrep's style, where `!` excludes."""
        self.excludes += [pattern[1:] for pattern in patterns if pattern.startswith("!")]
        if wanted := [pattern for pattern in patterns if not pattern.startswith("!")]:
            self.includes.append(wanted)

    def keep_types(self, wanted: Sequence[str], unwanted: Sequence[str] = ()) -> None:
        self.doubtful |= any(name not in _TYPES for name in (*wanted, *unwanted))
        self.keep(
            [f"{sign}*.{{{_TYPES.get(name)}}}" for sign, names in (("", wanted), ("!", unwanted)) for name in names]
        )


def _depth(values: Sequence[str], extra: int = 0) -> int | None:
    return (int(values[-1]) + extra if values[-1].isdecimal() else 0) if values else None


def _pattern_and_paths(options: Options) -> Search:
    patterns = options.values("-e", "--regexp")
    count = 0 if patterns or options.has("--files") else 1
    search = Search([*patterns, *options.operands[:count]], options.operands[count:])
    search.doubtful = options.has(*_OPAQUE, "-v", "--invert-match")
    return search


def _rg(args: list[Word]) -> Search:
    options = Options(args, _VALUES["rg"])
    search = _pattern_and_paths(options)
    search.depth = _depth(options.values("-d", "--max-depth"))
    search.keep(options.values("-g", "--glob", "--iglob"))
    search.keep_types(options.values("-t", "--type"), options.values("-T", "--type-not"))
    return search


def _grep(args: list[Word]) -> Search:
    options = Options(args, _VALUES["grep"])
    search = _pattern_and_paths(options)
    if not options.has("-r", "-R", "--recursive", "--dereference-recursive") and "recurse" not in options.values("-d"):
        search.depth, search.reads_stdin = 0, not search.roots
    search.keep(options.values("--include"))
    search.excludes += options.values("--exclude", "--exclude-dir")
    return search


def _pathspecs(search: Search) -> Search:
    specs, search.roots = search.roots, []
    for spec in specs:
        if spec.startswith((":!", ":^", ":(exclude)")):
            search.excludes.append(spec.removeprefix(":(exclude)") if spec[1] == "(" else spec[2:])
        else:
            search.doubtful |= spec.startswith(":")
            folder, _, name = spec.rpartition("/")  # In a pathspec, `*` also crosses folders.
            search.roots.append(os.path.join(folder, "**", name) if name.startswith("*") else spec)
    return search


def _git_grep(args: list[Word]) -> Search:
    options = Options(args, _GREP_VALUES)
    search = _pattern_and_paths(options)
    search.depth = _depth(options.values("--max-depth"), 1)
    if options.after_dashes and len(options.after_dashes) < len(search.roots):
        search.roots = [*options.after_dashes]  # The others are revisions.
    return _pathspecs(search)


def _git_ls_files(args: list[Word]) -> Search:
    options = Options(args, "-x -X --exclude --exclude-from")
    search = Search([], options.operands)
    search.excludes, search.doubtful = options.values("-x", "--exclude"), options.has("-X", *_OPAQUE)
    return _pathspecs(search)


def _fd(args: list[Word]) -> Search:
    options = Options(args, _VALUES["fd"])
    roots = [*options.operands[1:], *options.values("--search-path")]
    search = Search([], roots, _depth(options.values("-d", "--max-depth")))
    for pattern in options.operands[:1]:
        name = pattern.replace("\\.", ".").strip("^$")
        if options.has("-g", "--glob") or (name != "." and "." in name and not set(name) & set("*+|()[]\\")):
            search.keep([name])
        else:
            search.terms.append(pattern)
    search.keep(["*." + extension.lstrip(".") for extension in options.values("-e", "--extension")])
    search.excludes += options.values("-E", "--exclude")
    search.doubtful = options.has(*_OPAQUE) or bool(set(options.values("-t", "--type")) - {"f", "file"})
    return search


def _find(args: list[Word]) -> Search:
    words = [str(word) for word in args if word not in ("-H", "-L", "-P")]
    start = next((index for index, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    search = Search([], words[:start])
    pruned = max((index for index, word in enumerate(words) if word == "-prune"), default=-1)
    wanted: list[str] = []
    for index, (before, test, value) in enumerate(zip(["", *words], words, words[1:])):
        negated = before in ("!", "-not")
        if test in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            glob = value.replace("*/", "**/").replace("/*", "/**/*") if "name" not in test[:6] else value
            (search.excludes if negated or index < pruned else wanted).append(glob)
        elif test == "-maxdepth":
            search.depth = _depth([value])
        is_other_type = test == "-type" and index > pruned and (value == "f") == negated
        search.doubtful |= is_other_type or (negated and test == "(") or test in ("-regex", "-iregex", "-mindepth")
    either = any(word in ("-o", "-or") for word in words[pruned + 2 :])
    search.includes = [wanted] if either and wanted else [[glob] for glob in wanted]
    return search


def _ls(args: list[Word]) -> Search:
    options = Options(args, "-I --ignore --hide")
    search = Search([], options.operands, None if options.has("-R", "--recursive") else 1)
    search.excludes, search.doubtful = options.values("-I", "--ignore", "--hide"), options.has("-d", "--help")
    return search


def _tree(args: list[Word]) -> Search:
    options = Options(args, "-L -P -I")
    search = Search([], options.operands, _depth(options.values("-L")))
    search.keep([glob for value in options.values("-P") for glob in value.split("|")])
    search.excludes += [glob for value in options.values("-I") for glob in value.split("|")]
    search.doubtful = options.has("-d", "--help")
    return search


def _cmdlet(args: list[Word], positional: tuple[str, ...], depth: int) -> Search:
    named: dict[str, list[str]] = {}
    rest = iter(args)
    for word in rest:
        if word.lower() in ("-path", "-literalpath", "-pattern", "-filter", "-include", "-exclude"):
            named[word.lower().replace("literal", "")] = next(rest, "").split(",")
        elif not word.startswith("-"):
            named[next((key for key in positional if key not in named), "")] = word.split(",")
    is_deep = any(word.lower() in ("-r", "-recurse") for word in args)
    search = Search(named.get("-pattern", []), named.get("-path", []), None if is_deep else depth)
    search.includes = [named[key] for key in ("-filter", "-include") if key in named]
    search.excludes = named.get("-exclude", [])
    search.reads_stdin = not depth and not search.roots
    return search


FILTERS = ("rg", "grep", "egrep", "fgrep")  # With no path, these read a pipe.
READERS: dict[str, Callable[[list[Word]], Search]] = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _grep),
    **dict.fromkeys(("get-childitem", "gci"), lambda args: _cmdlet(args, ("-path", "-filter"), 1)),
    **dict.fromkeys(("select-string", "sls"), lambda args: _cmdlet(args, ("-pattern", "-path"), 0)),
    "rg": _rg,
    "fd": _fd,
    "find": _find,
    "ls": _ls,
    "tree": _tree,
    "git grep": _git_grep,
    "git ls-files": _git_ls_files,
}
