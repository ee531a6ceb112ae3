"""The files that are never part of a pack, with or without git, unless `carry` in pack.yaml names them."""

import os
import re

_SECRETS = "it is a file of secrets"
_KEY = "it is a private key"
INSTALLED = "it is installed on each machine"
_LEFTOVER = "it was left by an editor or a tool"
_OUTPUT = "harnessc wrote it"

_IS_AN_EXAMPLE = r"(?!.*\b(?:example|sample|template|dist|defaults|schema)\b)"
_NAMES = {
    rf"{_IS_AN_EXAMPLE}(?:\.env(?:[._-].*)?|.+\.env|\.envrc|\.dev\.vars)": _SECRETS,
    r"[._]netrc|\.git-credentials|\.pypirc|\.pgpass|\.credentials\.json|\.ssh|\.aws|\.gnupg": _SECRETS,
    r"settings\.local\.json|claude\.local\.md": "it holds one person's settings",
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|.+\.(?:p8|p12|pfx|ppk|jks|keystore)": _KEY,
    r"node_modules|\.venv": INSTALLED,
    r"\.(?:git|hg|svn|idea|ds_store|ipynb_checkpoints|(?:mypy|pytest|ruff)_cache)|__pycache__|__macosx": _LEFTOVER,
    r"thumbs\.db|desktop\.ini|\._.+|\.#.+|#.+#|.+(?:~|\.sw[nop]|\.orig|\.rej|\.bak|\.pyc|:zone\.identifier)": _LEFTOVER,
}
_NAME = re.compile("|".join(f"({pattern})" for pattern in _NAMES), re.IGNORECASE | re.DOTALL)
_CAUSES = tuple(_NAMES.values())
_SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")

_ARMOURED = (b"-----BEGIN ", b"Bag Attributes", b"Private-Key:", b"Certificate:")
_PUBLIC = re.compile(rb"-----BEGIN [A-Z ]*(?:CERTIFICATE|PUBLIC KEY|PARAMETERS)")
_SERVICE_ACCOUNT = re.compile(rb'"private_?[kK]ey"\s*:\s*"-----BEGIN [A-Z ]*PRIVATE KEY-----\\n[\w+/]{40}')
_REGISTRY_LOGIN = re.compile(rb"(?:_auth(?:Token)?|_password|npmAuthToken)\s*[=:]\s*[\"']?[^\s\"'$]")
_REPORT = b'<meta name="generator" content="harnessc">'
_HEAD = 256


def by_name(name: str) -> str:
    """Why a file or folder of this name is private, or empty."""
    match = _NAME.fullmatch(name)
    return _CAUSES[match.lastindex - 1] if match and match.lastindex else ""


def is_environment(folder: str) -> bool:
    return any(os.path.exists(f"{folder}/{sign}") for sign in _SIGNS_OF_AN_ENVIRONMENT)


def by_content(path: str, content: bytes) -> str:
    """Why a file is private although its name is ordinary, or empty. Text that merely quotes a key is for the scans."""
    head, name = content[:_HEAD].removeprefix(b"\xef\xbb\xbf").lstrip(), path.rpartition("/")[2].lower()
    if head.startswith(_ARMOURED) and b"PRIVATE KEY" in content:
        return _KEY
    if name.endswith((".pem", ".key")) and (b"PRIVATE KEY" in content or not _PUBLIC.search(content)):
        return _KEY
    if head.startswith(b"{") and b"PRIVATE KEY" in content and _SERVICE_ACCOUNT.search(content):
        return _KEY
    if name in (".npmrc", ".yarnrc.yml") and _REGISTRY_LOGIN.search(content):
        return _SECRETS
    return _OUTPUT if is_report(head) else ""


def is_report(content: bytes) -> bool:
    return content.startswith(b"<!doctype html>") and _REPORT in content[:_HEAD]
