"""Counts the calls and bytes of whole tasks, for us and two peers: tasks.py SERVER PYTHON_REPOSITORY

The peers must be on the PATH; `tests/bench/run` says how to install them. The repository needs its history.
"""

import ast
import collections
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import edits
from servers import COMMANDS, OFFICIAL, OURS, RUST, Cost, Server

REPOSITORY = Path(sys.argv[2])
CASES = 10
KINDS = {"pdf": "Documents", "jpg": "Pictures", "zip": "Archives", "mp3": "Music"}

costs = collections.defaultdict(lambda: collections.defaultdict(Cost))


def git(*arguments):
    return subprocess.check_output(["git", "-C", REPOSITORY, *arguments]).decode(errors="replace")


def each_server(files):
    """Each server in turn, on a new folder that holds `files`."""
    for name in COMMANDS:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve() / "r"
            for path, text in files.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text)
            with Server(name, folder) as server:
                yield server


def record(task, server):
    costs[task][server.name] += server.take_cost()


def change_in(reply):
    return re.search(r'change="([^"]+)"', reply)[1]


def spread(items):
    """Picked by position, and not by how they come out."""
    return [items[index * len(items) // CASES] for index in range(CASES)]


def five_file_commits():
    """The newest that change five visible files, and add or remove none."""
    for entry in git("log", "--no-merges", "--no-renames", "--format=%x00%H", "--name-status").split("\0")[1:]:
        commit, *changes = filter(None, entry.splitlines())
        paths = [change[2:] for change in changes if re.fullmatch(r"M\t\w[\w/-]*\.(py|rst|md|txt)", change)]
        if len(paths) == len(changes) == 5:
            yield [{path: git("show", f"{revision}:{path}") for path in paths} for revision in (f"{commit}~", commit)]


def apply_and_review():
    """The model has read the files. The reviewer has not, and the peers' is told which ones changed."""
    for (old, new), _ in zip(five_file_commits(), range(CASES), strict=False):
        for server in each_server(old):
            reply = edits.apply(server, new)
            record("Apply a five-file commit", server)
            if server.name == OURS:
                diff = server.call("list_changes", change=change_in(reply), max_bytes=100_000)
                assert all(path in diff for path in new) and "cursor=" not in diff.partition("\n")[0]
            else:
                server.call("read_multiple_text_files" if server.name == RUST else "read_multiple_files", paths=list(new))
            record("Review the result", server)


def replace_function(sources):
    """Read a function whose name is known, and give it another's body. The peers are told its length."""
    functions = [
        (path, node)
        for path, text in sources.items()
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef) and 15 <= node.end_lineno - node.lineno <= 60 and text.count(f"def {node.name}(") == 1
    ]
    picked = spread(functions)
    for (path, node), (other_path, other) in zip(picked, picked[1:] + picked[:1], strict=True):
        lines = sources[path].splitlines(keepends=True)
        start, end = node.lineno - 1, node.end_lineno
        body = sources[other_path].splitlines(keepends=True)[other.body[0].lineno - 1 : other.end_lineno]
        new = "".join(lines[: node.body[0].lineno - 1] + body + lines[end:])
        for server in each_server({path: sources[path]}):
            if server.name == OURS:
                seen = server.call("read_file", path=path, section=node.name)
            elif server.name == RUST:
                server.call("search_files_content", path=".", pattern=Path(path).name, query=f"def {node.name}(")
                seen = server.call("read_file_lines", path=path, offset=start, limit=end - start)
            else:
                seen = server.call("read_text_file", path=path, head=end)
            assert "".join(lines[start:end]).strip() in seen
            reading = server.take_cost()
            edits.apply(server, {path: new})
            writing = server.cost
            record("Replace one function", server)
            costs["The same, with reading it first"][server.name] += reading + writing


def rename(sources):
    """The official server can't search, so it is told which files hold the name."""
    places = collections.defaultdict(list)
    for path, text in sources.items():
        for word in dict.fromkeys(re.findall(r"\w+", text)):
            places[word].append(path)
    defined = sorted({name for text in sources.values() for name in re.findall(r"^def (\w+_\w+)", text, re.MULTILINE)})
    for name in spread([name for name in defined if 3 <= len(places[name]) <= 10]):
        new_name, whole = f"new_{name}", rf"\b{name}\b"
        new = {path: re.sub(whole, new_name, sources[path]) for path in places[name]}
        for server in each_server(sources):
            if server.name == OURS:
                server.call("replace_in_files", path=".", query=name, replacement=new_name, whole_word=True)
            elif server.name == RUST:
                server.call("search_files_content", path=".", pattern="*.py", query=whole, is_regex=True)
                for path, text in new.items():
                    if sources[path].replace(name, new_name) == text:
                        server.call("edit_file", path=path, edits=[{"oldText": name, "newText": new_name}], replaceAll=True)
                    else:
                        edits.apply(server, {path: text})
            else:
                server.call("read_multiple_files", paths=list(new))
                edits.apply(server, new)
            edits.assert_holds(server, sources | new)
            record("Rename an identifier", server)


def top_errors():
    """One line in a thousand is an error."""
    rng = random.Random(1)
    causes = ["upstream timed out", "disk is full", "token expired", "bad gateway", "deadlock found"]
    errors = rng.choices(causes, weights=[16, 8, 4, 2, 1], k=625)
    lines = [f"2026-03-01T{number:010} INFO served request {number:08} to a client\n" for number in range(625_000)]
    for number, error in zip(rng.sample(range(len(lines)), len(errors)), errors, strict=True):
        lines[number] = f"2026-03-01T{number:010} ERROR {error}\n"
    for server in each_server({"app.log": "".join(lines)}):
        if server.name == OURS:
            reply = server.call("search_in_files", path="app.log", query="ERROR (.*)", regex=True, output="tally")
            assert all(f"{errors.count(cause)}\t{cause}" in reply for cause in causes), reply
        elif server.name == RUST:
            assert server.call("search_files_content", path=".", pattern="app.log", query="ERROR").count("ERROR") == len(errors)
        else:
            assert server.call("read_text_file", path="app.log").count("ERROR") == len(errors)
        record("Top errors of a 40 MB log", server)


def sort_and_undo():
    """The peers can't remove the folders that they made, and are not asked to."""
    rng = random.Random(2)
    words = ["invoice", "holiday", "scan", "report", "draft", "ticket", "backup", "notes"]
    names = [f"{rng.choice(words)}-{2000 + number}.{kind}" for number, kind in enumerate(list(KINDS) * 10)]
    places = {name: f"{KINDS[name[-3:]]}/" for name in names}
    for server in each_server({name: name for name in names}):
        server.call("list_directory", path=".")
        if server.name == OURS:
            reply = server.call("move_file", moves=[{"source": name, "destination": place} for name, place in places.items()])
        else:
            for folder in KINDS.values():
                server.call("create_directory", path=folder)
            for name, place in places.items():
                server.call("move_file", source=name, destination=place + name)
        edits.assert_holds(server, {place + name: name for name, place in places.items()})
        if server.name == OURS:
            server.call("undo", change=change_in(reply))
        else:
            for name, place in places.items():
                server.call("move_file", source=place + name, destination=name)
        edits.assert_holds(server, {name: name for name in names})
        record("Sort 40 files and undo it", server)


def space(files):
    """The total of each entry at the top."""
    folders = sorted({str(parent) for path in files for parent in Path(path).parents})
    for server in each_server(files):
        if server.name == OURS:
            reply = server.call("list_directory", sizes=True)
            assert all(path.split("/")[0] in reply for path in files)
        elif server.name == RUST:
            server.call("list_directory_with_sizes", path=".")
            for folder in folders:
                if folder != "." and "/" not in folder:
                    server.call("calculate_directory_size", root_path=folder)
        else:
            for folder in folders:
                server.call("list_directory_with_sizes", path=folder)
        record("What takes the space", server)


def main():
    paths = [path for path in git("ls-files").splitlines() if "/." not in f"/{path}" and (REPOSITORY / path).is_file()]
    files = {path: (REPOSITORY / path).read_text(errors="replace") for path in paths}
    sources = {path: text for path, text in files.items() if path.endswith(".py")}
    apply_and_review()
    replace_function(sources)
    rename(sources)
    top_errors()
    sort_and_undo()
    space(files)

    print("| Task | Ours | rust-mcp-filesystem | Official | Share of bytes |\n|---|---|---|---|---|")
    for task, by_server in costs.items():
        cells = [f"{cost.calls}: {cost.written:,} + {cost.read:,}" for cost in by_server.values()]
        share = by_server[OURS].total / min(by_server[RUST].total, by_server[OFFICIAL].total)
        print(f"| {task} | {' | '.join(cells)} | {share:.2f} |")


main()
