"""The report: one HTML file with its style, script and data inside it."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from harnessc.build.bundle import Bundle
from harnessc.report.data import report_data
from harnessc.report.inventory import AssetRow

_HERE = Path(__file__).parent
_MARK = b'<meta name="generator" content="harnessc">'


def page(bundles: Sequence[Bundle], entries: Sequence[AssetRow]) -> str:
    """The pack's text enters the page only as JSON, and the policy lets no script but ours run."""
    environment = Environment(loader=FileSystemLoader(_HERE), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script, style = ((_HERE / name).read_text("utf-8") for name in ("page.js", "page.css"))
    policy = f"default-src 'none'; base-uri 'none'; script-src {_hash(script)}; style-src {_hash(style)}"
    values = {"pack": bundles[0].source.pack, "data": report_data(bundles, entries)}
    return environment.get_template("page.html.j2").render(values, script=script, style=style, policy=policy)


def is_report(content: bytes) -> bool:
    return _MARK in content[:1_000]


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
