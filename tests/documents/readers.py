"""The two readers under test. Each gives a file's output, which is None if it fails."""

import contextlib
import importlib.metadata
import json
import os
import re
import subprocess
import sys
import tempfile
import threading

import markup

SECONDS_PER_CALL = 90
ANYDOC_PROGRAM = "import anydoc, sys; sys.stdout.buffer.write(anydoc.to_markdown(sys.argv[1], ocr='reject').encode())"


class Server(contextlib.AbstractContextManager):
    """A fresh server over stdio, with an empty state folder, and an empty cache unless it is given one."""

    name = "ours"
    rows = staticmethod(markup.server_rows)

    def __init__(self, binary, folder, cache=None):
        self.state = tempfile.TemporaryDirectory()
        environment = {**os.environ, "MCP_STATE_DIR": self.state.name, "MCP_CACHE_DIR": cache or self.state.name}
        self.process = subprocess.Popen(
            [binary, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )

    def __exit__(self, *_):
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()
            self.state.cleanup()

    def exchange(self, tool, arguments):
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        watchdog = threading.Timer(SECONDS_PER_CALL, self.process.kill)
        watchdog.start()
        try:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            reply = self.process.stdout.readline()
        finally:
            watchdog.cancel()
        if not reply:
            raise RuntimeError(f"the server died or hung on {tool} {arguments}")
        return json.loads(reply)["result"]

    def call(self, tool, **arguments):
        """The bodies of a call and of its continuations, joined and without their notes."""
        bodies = []
        while True:
            result = self.exchange(tool, arguments)
            if result.get("isError"):
                return None
            note, body = re.fullmatch(r"(\[note\] [^\n]*\n?)?(.*)", result["content"][0]["text"], re.DOTALL).groups("")
            bodies.append(body)
            cursor = re.search(r'cursor="([^"]+)"$', note)
            if not cursor:
                return "".join(bodies)
            arguments["cursor"] = cursor[1]

    def read(self, path):
        return self.call("read_file", path=path.name, max_bytes=1 << 20)

    def finds(self, path, phrases):
        """For each phrase, whether a search of this file has a hit."""
        replies = [
            self.call("search_in_files", path=path.name, query=phrase, case_sensitive=False, output="files")
            for phrase in phrases
        ]
        return [bool(reply and reply.strip()) for reply in replies]


class Anydoc:
    """The firecrawl-anydoc package, with its hosted OCR off."""

    rows = staticmethod(markup.markdown_rows)

    def __init__(self, cache):
        self.cache = cache
        self.name = f"anydoc {importlib.metadata.version('firecrawl-anydoc')}"

    def read(self, path):
        return self.cache.get(self.name, path, convert_with_anydoc)

    def finds(self, path, phrases):
        """For each phrase, whether the output has it, ignoring markup, case, spacing, kind of quote and hyphenation."""
        text = markup.searchable(markup.joined(self.rows(self.read(path) or "")))
        return [markup.searchable(phrase) in text for phrase in phrases]


def convert_with_anydoc(path):
    try:
        command = [sys.executable, "-c", ANYDOC_PROGRAM, path]
        return subprocess.run(command, capture_output=True, check=True, timeout=SECONDS_PER_CALL).stdout.decode()
    except subprocess.SubprocessError:
        return None
