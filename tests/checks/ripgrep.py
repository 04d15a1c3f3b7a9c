"""Paged content search gives exactly ripgrep's hits, in order, with 256 descriptors.

usage: ripgrep.py SERVER TREE
"""

import resource
import subprocess
import sys

from support import StdioClient

TREE = sys.argv[2]
QUERIES = [
    ({"query": "spin_lock_irqsave_nested(", "case_sensitive": True}, ["-F"]),
    ({"query": "kmem_cache_alloc", "case_sensitive": True}, ["-F"]),
    ({"query": r"\w+_RESUME\b.*\)$", "regex": True}, []),
    ({"query": r"^static (int|void) \w+_xmit\(", "regex": True, "case_sensitive": True}, []),
    ({"query": "Deadlock", "case_sensitive": False}, ["-F", "-i"]),
    ({"query": "müller"}, ["-F", "-i"]),
]


def ours(client, arguments):
    for page in client.pages("search_in_files", max_results=250, **arguments):
        for group in filter(None, page.removesuffix("\n").split("\n\n")):
            path, *hits = group.split("\n")
            yield from ((path, int(number), text) for number, text in (hit.split(":", 1) for hit in hits))


def ripgreps(query, flags):
    output = subprocess.check_output(["rg", "-n0", "--crlf", "--no-require-git", "--no-ignore-parent", *flags, "-e", query, "."], cwd=TREE)
    for line in output.decode(errors="replace").split("\n")[:-1]:
        path, hit = line.removeprefix("./").split("\0")
        number, text = hit.split(":", 1)
        yield path, int(number), text.removesuffix("\r")


with StdioClient(TREE, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))) as client:
    for arguments, flags in QUERIES:
        expected = sorted(ripgreps(arguments["query"], flags), key=lambda hit: (hit[0].encode().split(b"/"), hit[1]))
        found = list(ours(client, arguments))
        assert found and [hit[:2] for hit in found] == [hit[:2] for hit in expected], set(found) ^ set(expected)
        assert all(hit[2].strip("…") in whole[2] for hit, whole in zip(found, expected))
        print(f"ok: {len(found)} hits for {arguments['query']}")
