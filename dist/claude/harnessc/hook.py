"""What a harness runs: `python3 -I -S hook.py EVENT`, with the payload on stdin.

Bundles and installs hold this file as `hook.py`. Python compiles it anew for every call, so it stays short.
"""

from __future__ import annotations

import os
import sys

# What `importlib.machinery` exports, without the millisecond that importing it takes.
from _frozen_importlib_external import PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
# Link sets these two for an install: the runtime's folder, and within that the folder of the harness's dialect.
RUNTIME, DIALECT = "", ""


def find_runtime(script: str, way: str) -> str:
    """Follows `way` from the script's folder or the nearest one above, since a symlink can change the depth."""
    for resolve in (os.path.abspath, os.path.realpath):
        folder = resolve(script)
        while folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
            runtime = os.path.join(folder, way)
            if os.path.isdir(os.path.join(runtime, "harnessc_runtime")):
                is_shared = os.stat(folder).st_mode & 0o1000  # Anyone may add to a folder such as /tmp.
                if not is_shared or os.stat(runtime).st_uid == os.stat(script).st_uid:
                    return runtime
    sys.exit(f"Error: {os.path.join(way, 'harnessc_runtime')} is missing. Run `harnessc doctor`, or build again.")


class BundleLoader(SourceFileLoader):
    """Imports the bundle's modules with their bytecode in the state folder, as a bundle that changes loses its trust.

    Setting the prefix for the whole process would also hide the bytecode that the standard library comes with.
    """

    folders: list[str]

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
        spec = PathFinder.find_spec(name, path or cls.folders) if name.startswith("harnessc_") else None
        if spec and spec.origin:
            spec.loader = cls(name, spec.origin)
        return spec

    def get_code(self, name: str) -> Any:
        sys.pycache_prefix = BYTECODE
        try:
            return super().get_code(name)
        finally:
            sys.pycache_prefix = None


def bytecode_folder() -> str:
    get = os.environ.get
    home = get("HOME") or get("USERPROFILE") or os.path.expanduser("~")
    base = get("XDG_STATE_HOME") or get("LOCALAPPDATA") or os.path.join(home, ".local", "state")
    return os.path.join(get("HARNESSC_STATE_DIR") or os.path.join(base, "harnessc"), "bytecode")


BYTECODE = bytecode_folder()  # Once, since a call loads some forty modules.


if __name__ == "__main__":
    runtime = find_runtime(__file__, RUNTIME)
    BundleLoader.folders = [runtime, os.path.join(runtime, DIALECT)]
    sys.meta_path.insert(0, BundleLoader)
    from harnessc_runtime.dispatch import serve

    serve.main(HERE, sys.argv[1:])
