"""What a handler knows besides the event: who it is, where it runs, and where it may keep things."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from harnessc_runtime.lib import Any, state

_MAX_REPORTED = 500


class Call:
    """One run of one hook. Folders are only named here; the helpers of `state` create them on the first write."""

    def __init__(
        self,
        env: Mapping[str, str],
        project: str,
        session: str = "",
        hook_id: str = "",
        profile: str = "standard",
        manifest: Mapping[str, Any] | None = None,
        root: str = "",
        observer_command: Sequence[str] = (),
        shared: dict[str, int] | None = None,
    ) -> None:
        self.env = env
        self.project = project  # The project's root, which may be above the event's `cwd`.
        self.session = session
        self.hook_id = hook_id
        self.profile = profile
        self.manifest = manifest or {}  # See `dispatch/manifest.py`.
        self.root = root  # The folder of the manifest, which its paths are relative to. The runtime may be elsewhere.
        self.observer_command = observer_command  # The dialect's OBSERVER, if it has one.
        self.shared = {} if shared is None else shared  # What a hook counts across the events of one delivery.

    def for_hook(self, hook_id: str, profile: str) -> Call:
        return Call(**{**vars(self), "hook_id": hook_id, "profile": profile})

    def path(self, key: str) -> str:
        """The absolute form of a path in the manifest, or "" if it has none under this key."""
        return os.path.normpath(os.path.join(self.root, self.manifest[key])) if key in self.manifest else ""

    @property
    def plugin(self) -> str:
        """What Claude Code puts before the names of the pack's assets and servers."""
        return str(self.manifest.get("plugin") or self.manifest["pack"])

    @property
    def state_dir(self) -> str:
        """Ours alone, shared by all sessions, harnesses and projects."""
        return state.home(self.env)

    @property
    def sessions_dir(self) -> str:
        return os.path.join(self.state_dir, "sessions")

    @property
    def session_dir(self) -> str:
        """This session's folder, which `dispatch/expiry.py` deletes in time. A hook keeps its files there small."""
        return os.path.join(self.sessions_dir, state.file_name(self.session or self.project))

    @property
    def data_dir(self) -> str:
        """Where ECC keeps session summaries, metrics and logs. The same folder in every harness."""
        chosen = self.env.get("ECC_AGENT_DATA_HOME", "").strip() or self.env.get("CLAUDE_CONFIG_DIR", "").strip()
        return state.expand_home(chosen or os.path.join("~", ".claude"), self.env)

    def unreported(self, problems: list[str]) -> list[str]:
        """Those of the problems that this session has not been told of yet. From now on it has."""
        if not problems:
            return []
        try:
            with state.Update(os.path.join(self.session_dir, "reported.json")) as record:
                known = record.get("problems", [])
                news = [problem for problem in problems if state.alias(problem) not in known]
                record["problems"] = [*known, *map(state.alias, news)][-_MAX_REPORTED:]
        except OSError:  # Better to repeat them than to hide them.
            return problems
        return news


def project_root(cwd: str) -> str:
    """The repository that holds `cwd`, or else `cwd`. For harnesses that do not tell a hook where the project is."""
    folder = os.path.abspath(cwd)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return cwd
        folder = os.path.dirname(folder)
    return folder
