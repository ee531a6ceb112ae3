"""A throwaway home and git project, a scripted model, and sessions of real harnesses among them.

with Sandbox(bin_dir) as box:
    claude = box.session(probe, bundle=out / "claude", pack="demo")
    played = claude.play([Shell("touch a"), Delegate("demo:planner", [Write("b", "text")])])
    played.outcomes[0].text, played.outcomes[1].agent.requests[0].tools, (box.project / "a").exists()
"""

import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from harnessc.verify.mock_model.script import ActionResult, Player
from harnessc.verify.mock_model.server import MockModel
from harnessc.verify.sandbox import probe_settings, supervisor
from harnessc.verify.sandbox.process import Process
from harnessc_targets.spec import probe as p

SECONDS = 180
CLOSING_SECONDS = 5
OPENING = "Begin."
GIT_CONFIG = "[user]\nname = harnessc\nemail = verify@example.invalid\n[init]\ndefaultBranch = main\n"


def locate(program: str, bin_dir: Path | None) -> str | None:
    """With a `bin_dir`, a harness is looked for there and nowhere else."""
    found = shutil.which(program, path=bin_dir)
    return found and os.path.abspath(found)


def _away_from_home() -> str | None:
    """Harnesses look for settings in every folder above the project, so the real home must not be one of those."""
    is_at_home = Path(tempfile.gettempdir()).resolve().is_relative_to(os.path.realpath(os.path.expanduser("~")))
    return "/tmp" if is_at_home and os.path.isdir("/tmp") else None


class Sandbox:
    """Several sessions may share one sandbox, one playing at a time."""

    def __init__(self, bin_dir: Path | None = None, seconds: int = SECONDS) -> None:
        self.bin_dir, self.seconds = bin_dir, SECONDS
        self._folder = tempfile.TemporaryDirectory(prefix="harnessc-verify-", dir=_away_from_home())
        self.root = Path(self._folder.name).resolve()
        self.home, self.project = self.root / "home", self.root / "project"
        for name in ("home", "project", "bin", "tmp"):
            (self.root / name).mkdir()
        # Hooks run `python3`, and a version manager's shim stops working when HOME moves.
        (self.root / "bin/python3").symlink_to(Path(sys.executable).resolve())
        folders = [self.root / "bin", *([bin_dir] if bin_dir else []), *map(Path, os.get_exec_path())]
        self.environment = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(map(os.path.abspath, folders)),
            "PWD": str(self.project),
            "TMPDIR": str(self.root / "tmp"),
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.model = MockModel()
        self.sessions: list[Session] = []
        self._last: Process | None = None
        self._cancelled = False
        self.put(self.home / ".gitconfig", GIT_CONFIG)
        self.run(["sh", "-c", "git init --quiet && git commit --quiet --allow-empty --message Start"])
        self.seconds = seconds  # It is for harnesses, and may be too short for git.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.model.close()
        self._folder.cleanup()

    def put(self, path: str | Path, text: str) -> None:
        """Writes a file; a relative path is in the project."""
        destination = self._inside(self.project / path)
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.write_text(text, "utf-8")

    def copy(self, source: Path, destination: Path) -> None:
        self._inside(destination).parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, destination, dirs_exist_ok=True)
        else:
            shutil.copy(source, destination)

    def start(self, argv: Sequence[str | Path], env: Mapping[str, str]) -> Process:
        if self._cancelled:
            raise p.HarnessError("cancelled")
        if not shutil.which(argv[0], path=self.environment["PATH"]):
            raise p.HarnessError(f"`{argv[0]}` is not installed")
        self._last = Process(argv, self.project, {**self.environment, **env}, self.seconds)
        return self._last

    def run(
        self, argv: Sequence[str | Path], env: Mapping[str, str] | None = None, stdin: str = "", check: bool = True
    ) -> p.Output:
        """Runs any program in the project, with the sandbox's environment."""
        process = self.start(argv, env or {})
        process.write(stdin)
        output = process.finish()
        if output.code == supervisor.TIMED_OUT or (check and output.code):
            raise process.failure(output)
        return output

    def cancel(self) -> None:
        """Called from another thread: ends what is running, and lets nothing else start."""
        self._cancelled = True
        if self._last:
            self._last.stop()

    def session(
        self,
        probe: p.Probe,
        bundle: Path | None = None,
        pack: str = "",
        layout: Literal["bundle", "project", "user"] | None = None,
        env: Mapping[str, str] | None = None,
        entry: str = "",
    ) -> "Session":
        """Readies a harness: on a copy of `bundle`, or else on what is installed here (by default, in the project)."""
        if not locate(probe.program, self.bin_dir):
            raise p.HarnessError(f"`{probe.program}` is not installed")
        copy = Path(tempfile.mkdtemp(prefix="bundle-", dir=self.root), pack or "bundle")
        copy.mkdir()
        if bundle:
            self.copy(bundle, copy)
        layout = layout or ("bundle" if bundle else "project")
        site = p.Site(self.home, self.project, copy, layout, pack, self.model.url, entry)
        session = Session(self, probe, site, {**probe.environment(site), **(env or {})})
        session.follow(probe.prepare(site))
        self.sessions.append(session)
        return session

    def _inside(self, path: Path) -> Path:
        if not path.resolve().is_relative_to(self.root):
            raise ValueError(f"{path} is outside the sandbox")
        return path


@dataclass(frozen=True)
class Played:
    outcomes: list[ActionResult]  # One for each action of the script.
    requests: list[p.ModelRequest]  # All of them, those of agents too.
    output: p.Output
    project: Path
    error: str = ""

    @property
    def first(self) -> p.ModelRequest:
        """The first request of the main conversation, which unlike one for a title comes with tools."""
        return next((request for request in self.requests if request.tools), self.requests[0])

    def has_changed(self, path: str, before: Mapping[str, str]) -> bool:
        """Whether this file of the project is new, or no longer as in `before`."""
        file = self.project / path
        return file.exists() and file.read_text("utf-8") != before.get(path)


@dataclass
class LoadedAssets:
    entries: list[p.Listed] = field(default_factory=list)
    complaints: list[str] = field(default_factory=list)
    reported: list[p.Reported] = field(default_factory=list)

    def names(self, kind: str) -> set[str]:
        return {entry.name for entry in self.entries if entry.kind == kind}


@dataclass
class Session:
    box: Sandbox
    probe: p.Probe
    site: p.Site
    env: dict[str, str]

    def play(self, script: Sequence[p.Action] = (), prompts: Sequence[p.Prompt] = (OPENING,)) -> Played:
        """Starts the harness afresh, gives it the prompts, and has the model carry out the script."""
        played = self.attempt(script, prompts)
        if played.error:
            raise p.HarnessError(played.error)
        return played

    def attempt(self, script: Sequence[p.Action], prompts: Sequence[p.Prompt]) -> Played:
        """Like `play`, but when the harness fails it returns what was played until then."""
        player = Player(script, self.probe.spell, self.box.project)
        self.box.model.answer = player.answer
        output, error = p.Output(), ""
        try:
            output = self.follow(self.probe.converse(self.site, prompts))
        except p.HarnessError as failure:
            error = str(failure)
        if self.box.model.faults:
            raise self.box.model.faults.pop()
        if not error and not player.requests:
            error = f"the model was never asked: {(output.stderr.strip() or output.stdout.strip())[-600:]}"
        return Played(player.main.outcomes, player.requests, output, self.box.project, error)

    def survey(self, played: Played | None = None) -> LoadedAssets:
        """What the harness says that it loaded."""
        played, listing = played or self.play(), LoadedAssets()
        self.follow(self.probe.survey(self.site, played.first, played.output), listing)
        return listing

    def follow(self, steps: p.Steps | p.Survey, listing: LoadedAssets | None = None) -> p.Output:
        """Carries out a probe's steps, and returns all that its programs printed."""
        opened: list[Process] = []
        outputs: list[p.Output] = []
        answer: Any = None
        try:
            while step := _resume(steps, answer):
                answer = None
                if isinstance(step, p.Run):
                    answer = self.box.run(step.argv, self.env, step.stdin, step.check)
                    outputs.append(answer)
                elif isinstance(step, p.Open):
                    outputs += [opened.pop().finish(CLOSING_SECONDS)] if opened else []
                    opened.append(self.box.start(step.argv, self.env))
                elif isinstance(step, p.Send):
                    answer = opened[-1].exchange(step.message, step.until)
                else:
                    self._apply(step, listing or LoadedAssets())
        finally:
            outputs += [process.finish(CLOSING_SECONDS) for process in opened]
        return p.Output("\n".join(each.stdout for each in outputs), "\n".join(each.stderr for each in outputs))

    def _apply(self, step: p.Put | p.Merge | p.Copy | p.Observation, listing: LoadedAssets) -> None:
        match step:
            case p.Put(path, text):
                self.box.put(path, text)
            case p.Merge(path, data):
                self.box.put(path, probe_settings.merged(path, data))
            case p.Copy(source, destination):
                self.box.copy(source, destination)
            case p.Listed():
                listing.entries.append(step)
            case p.Reported():
                listing.reported.append(step)
            case p.Complaint(text):
                listing.complaints.append(text)


def _resume(steps: p.Steps | p.Survey, answer: Any) -> p.Step | p.Observation | None:
    try:
        return steps.send(answer)
    except StopIteration:
        return None
    except (LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        # Harnesses change their output from one version to the next.
        where = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{error.__cause__ or error!r} at {Path(where.filename).name}:{where.lineno}"
        raise p.HarnessError(f"the harness's output was not understood ({cause})") from error
