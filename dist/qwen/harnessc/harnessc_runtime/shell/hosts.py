"""The hosts that a line's download programs are pointed at."""

from __future__ import annotations

import re
from collections.abc import Iterator

from harnessc_runtime.shell.commands import Script
from harnessc_runtime.shell.options import Options

# Each program's options that take a value which is not the address.
_FETCHERS = {
    "curl": "-A -b -c -d -D -e -E -F -H -K -m -o -r -T -u -w -X --cookie --data --data-binary --data-raw "
    "--data-urlencode --form --header --json --max-time --output --referer --request --retry "
    "--upload-file --user --user-agent",
    "wget": "-a -e -i -o -O -P -t -T -U --header --output-document --post-data --referer --user-agent",
    **dict.fromkeys(("http", "https", "xh", "aria2c"), "-a -o --auth --output"),
    **dict.fromkeys(("invoke-webrequest", "invoke-restmethod", "iwr", "irm"), ""),
}


def contacted(script: Script) -> Iterator[str]:
    variables: dict[str, str] = {}
    for command in script.commands:
        variables.update(command.settings)
        if command.name in _FETCHERS:
            options = Options(command.args, _FETCHERS[command.name])
            for address in (*options.operands, *options.values("--url")):
                yield host_of(re.sub(r"\$\{?(\w+)\}?", lambda match: variables.get(match[1], match[0]), address))


def host_of(address: str) -> str:
    """With or without a scheme. A backslash ends the host, as it does in a browser."""
    head, mark, rest = address.strip().replace("\\", "/").partition("://")
    authority = rest if mark and "/" not in head else head
    for end in "/?#":
        authority = authority.partition(end)[0]
    host = authority.rpartition("@")[2]
    return (host[: host.find("]") + 1] if host.startswith("[") else host.partition(":")[0]).lower().rstrip(".")


def mentioned(text: str) -> list[str]:
    return [host_of(address.rstrip(",;)")) for address in re.findall(r"(?i)https?://[^\s'\"<>]+", text)]
