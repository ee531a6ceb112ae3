"""Fetch a file for `instinct import`. A model may choose the URL, so it must be https and lead to a public address."""

from __future__ import annotations

from urllib.parse import urljoin, urlsplit

from harnessc_runtime.lib.console import Refusal

SECONDS = 20
MAX_REDIRECTS = 5


def without_secrets(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def fetch(url: str, limit: int) -> bytes:
    """At most `limit` bytes. Redirects are followed here, so that every hop is checked."""
    from http.client import HTTPException

    try:
        for _ in range(MAX_REDIRECTS + 1):
            _require_public(url)
            location, data = _get(url, limit)
            if not location:
                return data
            url = urljoin(url, location)
    except (ValueError, HTTPException) as error:
        raise Refusal(f"the URL cannot be fetched: {error}") from None
    raise Refusal(f"the URL redirects more than {MAX_REDIRECTS} times")


def _require_public(url: str) -> None:
    import ipaddress
    import socket

    parts = urlsplit(url)
    if parts.scheme != "https" or not parts.hostname:
        raise Refusal(f"{without_secrets(url)} is not an https URL")
    for *_, address in socket.getaddrinfo(parts.hostname, parts.port or 443, type=socket.SOCK_STREAM):
        if not ipaddress.ip_address(address[0]).is_global:
            raise Refusal(f"{parts.hostname} is not a public address; download the file and import that")


def _get(url: str, limit: int) -> tuple[str, bytes]:
    """(where it redirects to, the body). The opener has no handler for redirects or for other schemes."""
    from urllib import request

    opener = request.OpenerDirector()
    opener.add_handler(request.ProxyHandler())
    opener.add_handler(request.HTTPSHandler())
    with opener.open(url, timeout=SECONDS) as response:
        if 300 <= response.status < 400 and response.headers.get("Location"):
            return response.headers["Location"], b""
        if response.status != 200:
            raise Refusal(f"{without_secrets(url)} answered {response.status}")
        return "", response.read(limit)
