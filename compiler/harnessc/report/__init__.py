"""The report: one HTML file with its style, script and data inside it."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from harnessc.build.bundle import Bundle
from harnessc.report.data import report_data
from harnessc.report.inventory import AssetRow

_HERE = Path(__file__).parent
_LINES_AT_ONCE = 5_000


def page(bundles: Sequence[Bundle], rows: Sequence[AssetRow]) -> Iterator[str]:
    """In pieces. The pack's text enters the page only as JSON, and the policy lets no script but ours run."""
    environment = Environment(loader=FileSystemLoader(_HERE), autoescape=True, undefined=StrictUndefined)
    script, style = ((_HERE / name).read_text("utf-8") for name in ("page.js", "page.css"))
    policy = f"default-src 'none'; base-uri 'none'; script-src {_hash(script)}; style-src {_hash(style)}"
    values = {"pack": bundles[0].source.pack, "data": _pieces(report_data(bundles, rows))}
    return environment.get_template("page.html.j2").generate(values, script=script, style=style, policy=policy)


def _pieces(data: Mapping[str, Any]) -> Iterator[str]:
    """JSON that is safe inside a script element. As one string, a large pack's would take most of the memory."""
    for number, (key, value) in enumerate(data.items()):
        yield f'{"," if number else "{"}"{key}":'
        if isinstance(value, Mapping):
            yield _json(value)
            continue
        items, size = iter(value), _LINES_AT_ONCE if isinstance(value, list) else 1
        yield "[" + _json(list(islice(items, size)))[1:-1]
        while batch := list(islice(items, size)):
            yield "," + _json(batch)[1:-1]
        yield "]"
    yield "}"


def _json(value: Any) -> str:
    return str(htmlsafe_json_dumps(value, ensure_ascii=False, separators=(",", ":")))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
