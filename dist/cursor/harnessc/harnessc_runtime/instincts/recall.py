"""Which instincts a new session is given."""

from __future__ import annotations

import os
import re

from harnessc_runtime.instincts import store
from harnessc_runtime.instincts.instinct import Instinct
from harnessc_runtime.instincts.places import Project

PROJECT_BONUS = 0.25
STACK_BONUS = 0.2
# A file at the project's root, and the words for what it shows the project to use.
MARKERS = {
    "pyproject.toml": "python",
    "requirements.txt": "python",
    "setup.py": "python",
    "manage.py": "python django",
    "package.json": "javascript node",
    "tsconfig.json": "typescript",
    "next.config.js": "nextjs react",
    "next.config.ts": "nextjs react",
    "angular.json": "angular",
    "go.mod": "go golang",
    "Cargo.toml": "rust",
    "Gemfile": "ruby",
    "pom.xml": "java",
    "build.gradle": "java",
    "build.gradle.kts": "kotlin",
    "composer.json": "php",
    "mix.exs": "elixir",
    "Package.swift": "swift",
    "pubspec.yaml": "dart flutter",
}


def top(project: Project, harness: str, threshold: float, count: int, by_relevance: bool = True) -> list[Instinct]:
    present = (words for name, words in MARKERS.items() if os.path.exists(os.path.join(project.root, name)))
    stack = set(" ".join(present).split())

    def order(instinct: Instinct) -> tuple[float, bool, str]:
        is_own = instinct.header["scope"] == "project"
        about = f"{instinct.domain} {instinct.trigger} {instinct.header.get('stack', '')}".lower()
        bonus = PROJECT_BONUS * is_own + STACK_BONUS * bool(stack.intersection(re.findall(r"\w+", about)))
        return -round(instinct.confidence + bonus * by_relevance, 6), not is_own, instinct.id

    offered = (each for each in store.visible(project) if each.confidence >= threshold and each.is_for(harness))
    return sorted(offered, key=order)[:count]
