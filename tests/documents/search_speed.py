"""Times a first and a second search of a mixed folder beside ripgrep-all, and checks that it finds the same files.

usage: search_speed.py SERVER FOLDER QUERY...

`rga` must be on the path, with ripgrep, pandoc and Poppler. It runs with its mail adapter. Both start with an empty cache.
Each of our searches starts a new server, which counts in its time. A member counts as its outermost file.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from readers import Server

RGA = ["rga", "--rga-adapters=+mail", "--ignore-case", "--fixed-strings", "--files-with-matches"]


def ours(binary, folder, query, cache):
    with Server(binary, folder, cache) as server:
        options = {"case_sensitive": False, "include_archives": True, "output": "files", "max_results": 10_000}
        return server.call("search_in_files", query=query, **options)


def theirs(folder, query, cache):
    command = [*RGA, f"--rga-cache-path={cache}", "--", query, "."]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=600).stdout


def twice(search, *arguments):
    """The seconds that a first and a second search take, and the files that both find."""
    seconds = []
    found = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            started = time.perf_counter()
            paths = search(*arguments, cache).splitlines()
            seconds.append(time.perf_counter() - started)
            found.append({Path(path).parts[0] for path in paths})
    assert search is theirs or found[0] == found[1], "our cache changed the result"
    return seconds, found[0]


def main():
    binary, folder, *queries = sys.argv[1:]
    times = []
    for query in queries:
        our_times, our_files = twice(ours, binary, folder, query)
        their_times, their_files = twice(theirs, folder, query)
        times.append([*our_times, *their_times])
        print(f"{query}: {len(our_files)} files, against {len(their_files)}")
        for name in sorted(their_files - our_files):
            print(f"  only ripgrep-all finds {name}")
    first, second, their_first, their_second = map(statistics.median, zip(*times, strict=True))
    print(f"first: {first:.3f} s, against {their_first:.3f} s: {their_first / first:.1f}x")
    print(f"second: {second:.3f} s, against {their_second:.3f} s: {their_second / second:.1f}x; {first / second:.1f}x our first")


if __name__ == "__main__":
    main()
