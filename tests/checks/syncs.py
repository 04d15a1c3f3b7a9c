"""A power cut keeps only what was synced, so each kind of change must sync in the right order.

strace gives the system calls, which are played against a list of the files and directories that are not yet synced.
"""

import itertools
import os
import re
import subprocess
from pathlib import Path

from changes import CHANGES, prepared

CALLS = "openat,write,ftruncate,fsync,fdatasync,rename,renameat,renameat2,unlink,unlinkat,mkdirat"


def calls_in(trace):
    """Each call that succeeded, with the paths that it acted on."""
    for line in trace.splitlines():
        call = re.match(r"\d+ +(\w+)\((.*)\) += \d", line)
        if not call or call[1] == "openat" and "O_CREAT" not in line:
            continue
        if call[1] in ["write", "ftruncate", "fsync", "fdatasync"]:
            yield call[1], [Path(re.search("<(.*?)>", call[2])[1])]
        else:
            yield call[1], [Path(directory, name) for directory, name in re.findall('(?:<([^>]*)>, )?"([^"]*)"', call[2])]


def check(planned, undo):
    with prepared(planned, undo) as (home, roots, command, change):
        subprocess.run(["strace", "-f", "-y", "-o", home / "trace", "-e", f"trace={CALLS}", *command, *change], check=True, capture_output=True)
        history = Path(os.environ["MCP_STATE_DIR"]) / "undo"
        unfinished, done = history / "unfinished", history / "done"
        unsynced, steps = set(), 0
        for call, paths in calls_in((home / "trace").read_text()):
            path = paths[-1]
            is_users = any(path.is_relative_to(root) for root in roots)
            if call in ["fsync", "fdatasync"]:
                unsynced.discard(path)
                continue
            if not is_users and path.parent not in [unfinished, done]:
                continue
            context = (change, call, paths, unsynced)
            if is_users and not all(".mcp-tmp-" in each.name for each in paths):
                steps += 1
                assert not any(each.is_relative_to(history) for each in unsynced), f"a step before its record: {context}"
                assert not any(each in unsynced and ".mcp-tmp-" in each.name for each in paths), f"a name before its contents: {context}"
            if not is_users and steps > 1:
                assert not any(each.exists() for each in unsynced), f"marked as done before its steps: {context}"
            if call in ["write", "ftruncate"]:
                unsynced.add(path)
            elif is_users:
                unsynced.update(each.parent for each in paths)
            else:
                unsynced.add(path.parent)
        assert steps > 0 and not any(each.exists() for each in unsynced), f"answered too early: {change} {unsynced}"


for change, undo in itertools.product(CHANGES, [False, True]):
    check(change, undo)
print(f"ok: {2 * len(CHANGES)} changes")
