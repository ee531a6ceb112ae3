"""A program under the supervisor, which gives it a time limit and lets nothing that it started outlive it."""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from harnessc.verify.sandbox import supervisor
from harnessc_targets.spec.probe import HarnessError, Json, Output

POLL_SECONDS = 0.01


class Process:
    def __init__(self, argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str], seconds: int) -> None:
        self._title = shlex.join([Path(argv[0]).name, *map(str, argv[1:3])])
        self._seconds = seconds
        # Files, not pipes: some harnesses exit before a pipe has taken all their output.
        self._folder = tempfile.TemporaryDirectory(prefix="harnessc-output-")
        self._stdout, self._stderr = (Path(self._folder.name, name) for name in ("stdout", "stderr"))
        self._read_up_to = 0
        with self._stdout.open("ab") as stdout, self._stderr.open("ab") as stderr:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__, str(seconds), *argv],
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
            )

    def write(self, text: str) -> None:
        assert self._supervisor.stdin
        with suppress(BrokenPipeError):
            self._supervisor.stdin.write(text.encode())
            self._supervisor.stdin.flush()

    def exchange(self, message: Json | None, until: Callable[[Json], bool] | None) -> Output:
        """Sends one line, and returns the lines that come before the awaited one, and that one."""
        if message is not None:
            self.write(json.dumps(message) + "\n")
        lines: list[str] = []
        with self._stdout.open("rb") as stdout:
            while until:
                ended = self._supervisor.poll() is not None
                stdout.seek(self._read_up_to)
                if (line := stdout.readline()).endswith(b"\n"):
                    self._read_up_to += len(line)
                    lines.append(line.decode(errors="replace"))
                    if any(map(until, Output(lines[-1]).records)):
                        break
                elif ended:
                    raise self.failure(self._output())
                else:
                    time.sleep(POLL_SECONDS)
        return Output("".join(lines), self._stderr.read_text("utf-8", "replace"))

    def finish(self, patience: float | None = None) -> Output:
        """Closes stdin and waits for the end; for at most `patience` seconds, if given."""
        try:
            with suppress(subprocess.TimeoutExpired):
                self._supervisor.communicate(timeout=patience)
        finally:
            self.stop()
            self._supervisor.wait()
            output = self._output()
            self._folder.cleanup()
        return output

    def stop(self) -> None:
        self._supervisor.terminate()

    def failure(self, output: Output) -> HarnessError:
        what = (
            f"did not end in {self._seconds} s" if output.code == supervisor.TIMED_OUT else f"exited with {output.code}"
        )
        return HarnessError(f"`{self._title}` {what}: {(output.stderr.strip() or output.stdout.strip())[-600:]}")

    def _output(self) -> Output:
        stdout, stderr = (path.read_text("utf-8", "replace") for path in (self._stdout, self._stderr))
        return Output(stdout, stderr, self._supervisor.returncode)
