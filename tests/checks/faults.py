"""Each kind of change is killed, and separately given an I/O error, at every system call that writes.

Straight afterwards every file must be whole. After the next start the tree must be wholly old or
wholly new, and must agree with the history and with what the client was told. strace injects the faults.
"""

import itertools
import os
import re
import subprocess
from pathlib import Path

from changes import CHANGES, prepared
from support import SERVER

CALLS = ["write", "fsync", "fdatasync", "rename", "renameat", "renameat2", "unlink", "unlinkat", "mkdirat", "fchmod", "ftruncate"]


def attempt(planned, undo, fault=None):
    """Gives the exit status, whether the fault struck, and the tree before, just after and once recovered."""
    with prepared(planned, undo) as (home, roots, command, change):

        def snapshot():
            paths = [(root, path) for root in roots for path in root.rglob("*")]
            return {str(path.relative_to(root.parent)): (path.is_file() and path.read_text(), path.stat().st_mode) for root, path in paths}

        before, trace = snapshot(), home / "trace"
        tracer = ["strace", "-f", "-o", trace, "-e", f"trace={fault.split(':')[0]}", "-e", f"inject={fault}"] if fault else []
        run = subprocess.run(tracer + command + change, capture_output=True, check=False, timeout=60)
        struck = bool(fault) and bool(re.search("INJECTED|SIGKILL", trace.read_text()))
        after = snapshot()
        subprocess.run(command + ["list_directory"], check=True, capture_output=True)
        assert not list(Path(os.environ["MCP_STATE_DIR"]).glob("undo/unfinished/*")), (change, fault)
        is_listed = "\t" in subprocess.check_output([SERVER, "history"], text=True, timeout=60)
        recovered = snapshot()
        assert is_listed == ((recovered == before) == undo), (change, undo, fault)
        return run, struck, before, after, recovered


count = 0
for change, undo in itertools.product(CHANGES, [False, True]):
    run, _, old, new, _ = attempt(change, undo)
    assert run.returncode == 0 and old != new, run
    for call, effect in itertools.product(CALLS, ["signal=KILL", "error=ENOSPC"]):
        for nth in itertools.count(1):
            fault = f"{call}:{effect}:when={nth}"
            run, struck, _, after, recovered = attempt(change, undo, fault)
            if not struck:
                break
            count += 1
            context = (change, undo, fault, run.stdout, after, recovered)
            for path, (text, _) in after.items():
                assert not text or ".mcp-tmp-" in path or text in [tree[path][0] for tree in (old, new) if path in tree], context
            assert recovered in (old, new), context
            if run.returncode == 0:
                assert recovered == new, context
            elif run.stdout.startswith(b"error[") and not undo:
                assert recovered == old, context
assert count > 500, count
print(f"ok: {count} faults")
