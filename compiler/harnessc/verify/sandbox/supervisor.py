"""Run as `supervisor.py SECONDS PROGRAM...`: runs it, and ends all that it started when it exits or time is up.

Harnesses detach hooks, shells and servers from their process group. On Linux those fall to this process, which is
how it knows them by id. Elsewhere only the group is ended.
"""

import ctypes
import os
import signal
import subprocess
import sys
from contextlib import suppress

TIMED_OUT = 124
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
STOP_SIGNALS = (signal.SIGALRM, signal.SIGHUP, signal.SIGINT, signal.SIGTERM)


def adopted() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def main(seconds: str, *argv: str) -> int:
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        libc.prctl(PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
    stopped = []
    child = subprocess.Popen(argv, start_new_session=True)

    def end_group(*why: object) -> None:
        stopped.append(why)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)

    for number in STOP_SIGNALS:
        signal.signal(number, end_group)
    signal.alarm(int(seconds))
    # Orphans are collected as they end: a harness that waits for a process to vanish would wait for ever on a zombie.
    while (ended := os.wait())[0] != child.pid:
        pass
    code = TIMED_OUT if stopped else os.waitstatus_to_exitcode(ended[1])
    end_group()
    while sys.platform == "linux" and (orphans := adopted()):
        for orphan in orphans:
            os.kill(orphan, signal.SIGKILL)
            os.waitpid(orphan, 0)
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
