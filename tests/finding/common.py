"""What the measurements share. Each takes SERVER and FOLDER, into which it clones the repositories that it lacks."""

import csv
import json
import subprocess
import sys
from pathlib import Path

SERVER = str(Path(sys.argv[1]).resolve())
FOLDER = Path(sys.argv[2])

EXTENSIONS = {
    "C": [".c", ".h"],
    "C++": [".cc", ".cpp", ".h", ".hpp"],
    "C#": [".cs"],
    "Go": [".go"],
    "Java": [".java"],
    "JavaScript": [".js", ".mjs", ".cjs"],
    "Kotlin": [".kt"],
    "PHP": [".php"],
    "Python": [".py"],
    "Ruby": [".rb"],
    "Rust": [".rs"],
    "Sh": [".sh", ".bash"],
    "TypeScript": [".ts", ".tsx"],
}


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True, errors="replace")


def clone(repository):
    folder = FOLDER / repository.replace("/", "+")
    if not folder.exists():
        subprocess.check_call(["git", "clone", "--quiet", f"https://github.com/{repository}", folder])
    return folder


def repositories(use):
    """The name, language and folder of each that is for `tuning` or is `held-out`."""
    with (Path(__file__).parent / "repositories.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if row["use"] == use:
                folder = clone(row["repository"])
                git(folder, "checkout", "--quiet", row["commit"])
                yield row["repository"], row["language"], folder


def visible_files(folder):
    """The paths that git tracks, less hidden ones and links."""
    paths = git(folder, "ls-files", "-z").split("\0")[:-1]
    return [path for path in paths if "/." not in f"/{path}" and (folder / path).is_file() and not (folder / path).is_symlink()]


class Server:
    def __init__(self, *arguments):
        self.process = subprocess.Popen([SERVER, "--no-cache", *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait()

    def call(self, tool, **arguments):
        """The reply's note and body."""
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        text = json.loads(self.process.stdout.readline())["result"]["content"][0]["text"]
        return text.split("\n", 1) if text.startswith("[note] ") else ("", text)
