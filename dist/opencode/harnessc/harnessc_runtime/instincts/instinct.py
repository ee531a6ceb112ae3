"""An instinct and its text form. ECC's header only looks like YAML: one `key: value` a line, and many to a file."""

from __future__ import annotations

import re

from harnessc_runtime.lib.console import one_line
from harnessc_runtime.lib.secrets import find_secrets

DEFAULT_CONFIDENCE = 0.5
QUOTED = "learned-from-corrections"  # The source of an instinct that quotes a prompt.
_FENCE = re.compile(r"^[ \t]*---[ \t]*(?:\n|\Z)", re.MULTILINE)
_ID = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._-]{0,127}")


class Instinct:
    def __init__(self, header: dict[str, str], body: str, path: str = "", span: tuple[int, int] = (0, 0)) -> None:
        self.header = header
        self.body = body
        self.path = path
        self.span = span  # Where it lies in the text of that file.

    @property
    def id(self) -> str:
        return self.header.get("id", "")

    @property
    def trigger(self) -> str:
        return self.header.get("trigger", "")

    @property
    def domain(self) -> str:
        return self.header.get("domain", "").lower() or "general"

    @property
    def confidence(self) -> float:
        try:
            value = float(self.header.get("confidence", ""))
        except ValueError:
            return DEFAULT_CONFIDENCE
        return min(max(value, 0.0), 1.0) if value == value else DEFAULT_CONFIDENCE  # NaN equals nothing.

    @property
    def is_dropped(self) -> bool:
        """Learning never goes this low, so a person has said that they do not want it."""
        return self.confidence == 0

    @property
    def action_lines(self) -> list[str]:
        """The text under `## Action`, or else under the body's first heading that has any."""
        rest = re.split(r"(?im)^## +action[ \t]*$", self.body, maxsplit=1)[-1]
        for section in re.split(r"(?m)^## .*", rest):
            if lines := [line for line in section.split("\n") if not re.match(r"#|\s*(?:```|~~~|$)", line)]:
                return lines
        return [self.id]

    @property
    def action(self) -> str:
        return one_line(self.action_lines[0], 400)

    @property
    def has_secret(self) -> bool:
        return bool(find_secrets(str(self)))

    @property
    def said_in(self) -> set[str]:
        """Without the key, the evidence tells where the words were typed, if it names only one harness."""
        only = re.findall(r"(?m)^- Sightings: \d+, in ([\w-]+)$", self.body)
        return set(self.header["said_in"].replace(",", " ").split() if "said_in" in self.header else only)

    def is_for(self, harness: str) -> bool:
        """A quotation goes only where it was typed, until the user promotes or imports it, which changes its source."""
        return self.header.get("source") != QUOTED or harness in self.said_in

    def changed(self, **keys: object) -> Instinct:
        """A copy with these header keys set; None removes one."""
        header = {key: str(value) for key, value in {**self.header, **keys}.items() if value is not None}
        return Instinct(header, self.body, self.path)

    def __str__(self) -> str:
        header = "".join(f"{key}: {_quoted(key, value)}\n" for key, value in self.header.items())
        return f"---\n{header}---\n\n" + _FENCE.sub("***\n", self.body).strip() + "\n"


def is_valid_id(text: str) -> bool:
    return len(text) <= 128 and bool(_ID.fullmatch(text))


def _quoted(key: str, value: str) -> str:
    if key != "trigger" and re.fullmatch(r"[\w.:/-]+", value):
        return value
    return '"' + " ".join(value.splitlines()).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "\"'":
        return value
    return value[1:-1].replace("''", "'") if value[0] == "'" else re.sub(r'\\(["\\])', r"\1", value[1:-1])


def parse(text: str, path: str = "") -> list[Instinct]:
    """Every block of the text, which has LF line ends. A block may lack a valid id."""
    fences = list(_FENCE.finditer(text))
    ends = [fence.start() for fence in fences[2::2]] + [len(text)]
    found = []
    for opening, closing, end in zip(fences[::2], fences[1::2], ends):
        pairs = (line.partition(":") for line in text[opening.end() : closing.start()].split("\n"))
        header = {key.strip().lower(): _unquoted(value.strip()) for key, colon, value in pairs if colon}
        found.append(Instinct(header, text[closing.end() : end].strip(), path, (opening.start(), end)))
    return found


def slug(text: str, limit: int) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:limit].strip("-")
