"""Each kind of change, and the folders to make it in, for the checks of what a crash leaves."""

import contextlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

from support import SERVER, folder

FILES = {"a": "old a\n", "b": "old b\n", "d/c": "old c\n", "d/e/f": "f\n"}
CHANGES = [
    ["write_file", "path=R/new/deep/file", "content=new"],
    ["write_file", "path=R/a", "content=new", "overwrite=true"],
    ["append_to_file", "path=R/a", "content=more"],
    ["edit_file", "path=R/a", 'edits={"old_text":"old","new_text":"new"}'],
    ["replace_in_files", "path=R", "query=old", "replacement=new"],
    ["create_directory", "path=R/x/y"],
    ["move_file", "source=R/a", "destination=R/b", "overwrite=true"],
    ["move_file", "source=R/d", "destination=R/empty", "overwrite=true"],
    ["move_file", "source=R/d", "destination=other/d"],
    ["copy_file", "source=R/d", "destination=R/empty", "overwrite=true"],
    ["delete_file", "path=R/d", "recursive=true"],
]


@contextlib.contextmanager
def prepared(change, undo):
    """Gives a scratch folder, the served ones, the command that calls a tool, and the change or its undoing."""
    # /dev/shm is another file system, which makes a move there a copy and a deletion.
    with folder({f"R/{name}": text for name, text in FILES.items()}) as home, tempfile.TemporaryDirectory(dir="/dev/shm") as shared:
        roots = [home / "R", Path(shared) / "other"]
        roots[1].mkdir()
        (home / "R/empty").mkdir()
        os.chmod(home / "R/a", 0o755)
        command = [SERVER, "call", "--allow-write", "--root", roots[0], "--root", roots[1]]
        if undo:
            change = ["undo", "change=" + re.search('change="(.+)"', subprocess.check_output(command + change, text=True))[1]]
        yield home, roots, command, change
