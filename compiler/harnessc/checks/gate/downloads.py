"""Commands that download code and run it. The text is prose with commands in it, which no shell parser would take."""

import re
from collections.abc import Iterator

from harnessc.checks.gate.configs import configured_commands, with_lists_as_lines
from harnessc.read.syntax.hits import Hit

_FETCHER = (
    r"(?:curl|wget2?|aria2c|fetch(?= -| https?:)|iwr|irm|invoke-webrequest|invoke-restmethod"
    r"|(?-i:https?|xh)(?= ++(?:GET ++)?(?:-|[\w\"']{0,80}+[:.$])))(?:\.exe)?"
)
_INTERPRETER = (
    r"(?:(?:ba|z|da|k|a|c|tc|fi)?sh|python[\d.]{0,5}+(?! -m ?json\.tool)|node|deno|bun|perl|ruby|php|lua|osascript"
    r"|tsx|ts-node|rscript|julia|elixir|groovy|tclsh|nu|swift(?= -)"
    r"|uv ++run(?: ++[^\s|]{1,200}+){0,8}? ++(?:-|/dev/stdin)"
    r"|pwsh|powershell|cmd|iex|invoke-expression|source|eval|\$\{?shell\}?)(?:\.exe)?(?![\w-])"
)
_FOLDER = r"(?:[\w.~$-]{0,40}+/){0,8}+"
_STARTER = (
    r"(?:sudo|doas|env|exec|command|xargs|busybox|nohup|time|timeout|nice|ssh|npx|wsl"
    r"|(?:uv|poetry|pipenv|pdm|hatch|pixi|conda|bundle|pnpm|mise|docker|podman|kubectl) ++(?:run|exec))"
)
_WRAPPER = rf"{_FOLDER}{_STARTER} ++(?:[^\s|]{{1,200}}+ ++){{0,6}}?"
_WRAPPERS = rf"(?:{_WRAPPER}|\w++=\S{{0,200}}+ ++){{0,3}}"
_FLAGS = r"(?: ++(?:--(?:registry|cache|prefix|loglevel) ++[^\s`]{1,200}+|-[^\s`]{0,80}+)){0,8}"
_SCRIPT = r" ++\w[\w./-]{0,200}\.(?:py|[cm]?js|ts|rb|pl|sh)\b"  # Given one, an interpreter takes its input as data.

_CONTINUATION = re.compile(r"\\ *+\n|(?<= )[`^]\n|(?<=&&) *+\n")
_UNFINISHED = re.compile(r"^(?! *+\|).*\| *\n", re.MULTILINE)  # It ends in a pipe, and is no row of a table.
_ROW = re.compile(r"^[ >]*+\|.*\| *+$", re.MULTILINE)
# A pipe in a row ends a cell, unless it is in code, is escaped, or follows a URL that stands outside code.
_IN_ROW = re.compile(r"`[^`]*+`|\\\||(?:://|\$)[^|`]*+\|?|(\|)")
_FETCH = re.compile(
    rf"""(?<![\w.-])(?:{_FETCHER}["']? ++(?![|\s])|base64 ++(?:-d|--decode))|\.download(?:string|file|data)\(""",
    re.IGNORECASE,
)
_PIPED = re.compile(
    rf"""(?:(?<!\|)\|&?|>\() *+[({{]? *+{_WRAPPERS}["'\\]?{_FOLDER}{_INTERPRETER}(?!{_SCRIPT})""", re.IGNORECASE
)
_SUBSTITUTED = re.compile(
    rf"(?<![\w.-])(?:{_INTERPRETER}|uv ++run|\.(?= <\(| /dev/))(?: /dev/stdin)?{_FLAGS} *+(?:<{{1,3}} ++)?[\"']?"
    rf"(?:[<$]\(|(?<=[\"'])`|(?<=eval )`|(?<=-c )`) *+(?:sudo )?{_FOLDER}{_FETCHER} "
    r"|\b(?:iex|invoke-expression|exec|eval|scriptblock\]::create)[ (\"'$&]{1,8}+"
    r"(?:iwr|irm|curl|wget|invoke-webrequest|invoke-restmethod|[^\n]{0,80}?(?:downloadstring|urlopen|requests\.get)\()",
    re.IGNORECASE,
)
_SAVED = re.compile(
    r"""(?: -[a-z]{0,8}o| --output(?:-document)?| -outfile|>)[ =]*+["']?([^\s"'`;&|<>]++)|(://[^\s"'`;&|?#)]++)""",
    re.IGNORECASE,
)
_RUN = re.compile(
    rf"""(?<![\w.-])(?:(?:(?:{_INTERPRETER}|uv ++run(?! ++python)){_FLAGS}|chmod ++\S{{1,8}}+|\.) ++"""
    r"""(?:< *+)?["']?|\.[/\\])([^\s"'`;&|)]++)""",
    re.IGNORECASE,
)
_RUNNER = re.compile(
    r"(?<![\w.-])(?:"
    r"(?:uvx|bunx|pnpx|bun ++x|(?:pnpm|yarn)" + _FLAGS + r" ++dlx|uv ++tool ++(?:run|install)|pipx ++(?:run|install)"
    r"|(?:npm|pnpm|yarn|bun) ++create|npm ++init(?= ++[\w@]))(?= ++\S)"
    r"|(?:npx|npm ++(?:exec|x))(?:\.cmd)?" + _FLAGS + r" ++[\"']?(?:(?:-y|--yes|-p|--package|degit|skills ++add)\b"
    r"|(?:@[\w.-]++/)?create\b|[@\w][\w./-]{0,214}+(?:@[\w^~*<>=$]|:[\w/]))"
    r"|(?:deno(?: ++(?:run|install))?|uv ++run)" + _FLAGS + r" ++[\"']?(?:https?|npm|jsr):"
    r"|go ++run" + _FLAGS + r" ++[\w./-]{1,300}+@"
    r")",
    re.IGNORECASE,
)


def downloads(text: str) -> Iterator[Hit]:
    """At most one for each command line."""
    text = text.replace("\t", " ").replace("\xa0", " ")
    saved: set[str] = set()
    offset = 0
    for line in _joined(text).split("\n"):
        if hit := _in_line(line, saved):
            yield hit._replace(offset=offset + hit.offset)
        offset += len(line) + 1
    for offset, program, arguments in dict.fromkeys(configured_commands(text)):
        is_reported = _in_line(program, set()) or _in_line(arguments, set())
        if not is_reported and (hit := _in_line(f"{program} {arguments}", set())):
            yield hit._replace(offset=offset)


def _joined(text: str) -> str:
    """With each command on one line, and every character at its old offset."""
    text = _CONTINUATION.sub(lambda match: " " * len(match[0]), with_lists_as_lines(text))
    text = _UNFINISHED.sub(lambda match: match[0].replace("\n", " "), text)
    return _ROW.sub(lambda row: _IN_ROW.sub(lambda match: ";" if match[1] else match[0], row[0]), text)


def _in_line(line: str, saved: set[str]) -> Hit | None:
    """`saved` has the names of the files that earlier lines downloaded, and gains those of this line."""
    if runner := _RUNNER.search(line):
        return Hit(runner.start(), runner[0], "this command downloads a package and runs it")
    if substituted := _SUBSTITUTED.search(line):
        return Hit(substituted.start(), substituted[0], "this command runs the output of a download")
    if fetch := _FETCH.search(line):
        if piped := _PIPED.search(line, fetch.end()):
            return Hit(fetch.start(), fetch[0] + piped[0], "this command pipes a download to a shell or interpreter")
        saved.update(_file_name(match[1] or match[2]) for match in _SAVED.finditer(line, fetch.end() - 1))
        saved -= {"", "-", "null"}
    for run in _RUN.finditer(line) if saved else ():
        if _file_name(run[1]) in saved:
            return Hit(run.start(), run[0], "this command runs a file that was just downloaded")
    return None


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].rstrip(".,")
