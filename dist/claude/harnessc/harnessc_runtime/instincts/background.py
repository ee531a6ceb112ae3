"""Work that is too slow for a hook runs in a process of its own, which outlives the hook."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Mapping

from harnessc_runtime.instincts import learn, observer, retention
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import supervise

_START = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import work; work(sys.argv[2])"


def start(project: Project, env: Mapping[str, str], **observer_options: object) -> None:
    """Run `observer.observe` with these options or, with none, `learn`."""
    _detach([vars(project), observer_options], env)


def start_sweep(env: Mapping[str, str]) -> None:
    _detach([None, None], env)


def _detach(job: list[object], env: Mapping[str, str]) -> None:
    library = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    supervise.detach([sys.executable, "-I", "-S", "-B", "-c", _START, library, json.dumps(job)], env)


def work(job: str) -> None:
    fields, observer_options = json.loads(job)
    if fields is None:
        retention.sweep(os.environ, time.time())
    elif observer_options:
        observer.observe(Project(**fields), env=os.environ, **observer_options)
    else:
        learn.learn(Project(**fields), time.time())
