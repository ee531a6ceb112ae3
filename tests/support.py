"""What the compiler's tests share: making a pack, compiling it, and running the command line."""

import os
import subprocess

from click.testing import CliRunner

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc.cli import main
from harnessc_targets.spec.layout import Scope


def make_pack(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def bundle_of(tmp_path, files, target, scope=Scope.BUNDLE, **selection):
    """The bundle of a pack named `demo`, which must have no errors."""
    request = Request(str(make_pack(tmp_path / "demo", files)), (target,), **selection)
    compilation = compile_pack(request, lambda target, source: target.layouts[Scope(scope)])
    assert compilation.ok, compilation.diagnostics
    return compilation.bundles[0]


def run(*args, **options):
    return CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False, **options)


def document(description="Use when a test needs an asset.", body="Text.\n", **header):
    """An asset's Markdown. Header values are written as given."""
    lines = [f"{key.replace('_', '-')}: {value}\n" for key, value in {"description": description, **header}.items()]
    return f"---\n{''.join(lines)}---\n{body}"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def git(folder, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(
        ["git", *identity, *args], cwd=folder, env=env, check=True, capture_output=True
    ).stdout.decode()
