"""Whether the model observer is on, how far it has read, and whose turn it is. Observations are never moved for it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence

from harnessc_runtime.instincts import observations
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.console import Refusal

FILE = "observer.json"
_NUMBERS = {"run_interval_minutes": 5, "min_observations_to_analyze": 20}
_DEFAULTS: dict[str, Any] = {"enabled": False, "models": {}, **_NUMBERS}


def settings(base: str, env: Mapping[str, str]) -> dict[str, Any]:
    path = env.get("CLV2_CONFIG") or os.path.join(base, "config.json")
    try:
        given = {**_DEFAULTS, **json.loads(state.read_text(path)).get("observer", {})}
        models = {harness: model.strip() for harness, model in given["models"].items()}
        return {"enabled": given["enabled"] is True, "models": models, **{key: float(given[key]) for key in _NUMBERS}}
    except FileNotFoundError:
        return dict(_DEFAULTS)
    except (ValueError, TypeError, AttributeError) as error:
        raise Refusal(f'{path} is not of the form {{"observer": {{"enabled": true}}}}: {error}') from None


def with_model(argv: Sequence[str], model: str) -> list[str]:
    """A harness that serves many providers has no cheapest tier that we could know, so the user may name one."""
    words = list(argv)
    if model:
        at = words.index("--model") if "--model" in words else len(words)
        words[at : at + 2] = ["--model", model]
    return words


def unread(project: Project) -> tuple[list[Any], list[bytes]]:
    """The lines after the saved cursor, and the cursor that follows them."""
    if not state.size_of(project.path(observations.FILE)):
        return [], []
    saved = state.read_json(project.path(FILE)).get("cursor")
    with open(project.path(observations.FILE), "rb") as file:
        # After a rotation the file has another first line, and is read from its start.
        identity = state.digest(repr(file.readline()))[:16]
        file.seek(saved[1] if saved and saved[0] == identity else 0)
        lines = file.readlines()
        return [identity, file.tell()], lines


def claim(project: Project, env: Mapping[str, str], now: float) -> bool:
    """Whether a round is due. Of many who ask at once, one is told so."""
    chosen = settings(project.base, env)
    if not chosen["enabled"] or len(unread(project)[1]) < max(1, chosen["min_observations_to_analyze"]):
        return False
    with state.Update(project.path(FILE)) as saved:
        is_due: bool = abs(now - saved.get("started", 0)) >= 60 * chosen["run_interval_minutes"]
        if is_due:
            saved["started"] = now
    return is_due
