"""What the checks share. Each takes the server's binary as its first argument."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

SERVER = str(Path(sys.argv[1]).resolve())
TESTS = Path(__file__).resolve().parent.parent
TOKEN = "a-token-for-checks"
STATELESS = "2026-07-28"
PATIENCE_SECONDS = 120


def read_line(pipe):
    """The next line. If none comes in time, the check ends with a traceback."""
    signal.alarm(PATIENCE_SECONDS)
    try:
        return pipe.readline()
    finally:
        signal.alarm(0)


def time_out(*_):
    raise TimeoutError("the server should have answered")


signal.signal(signal.SIGALRM, time_out)


@contextlib.contextmanager
def folder(files):
    """A temporary folder with these files, beside a state folder of its own."""
    with tempfile.TemporaryDirectory() as home:
        root = Path(home).resolve() / "files"
        root.mkdir()
        os.environ["MCP_STATE_DIR"] = str(root.parent / "state")
        os.environ["MCP_CACHE_DIR"] = str(root.parent / "cache")
        for name, contents in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        yield root


@contextlib.contextmanager
def listening(command, **options):
    """Runs a server that prints where it listens; gives the process and the port."""
    environment = {**os.environ, "MCP_TOKEN": TOKEN}
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True, env=environment, **options) as process:
        try:
            line = read_line(process.stderr)
            announced = re.search(r"listening on http://127\.0\.0\.1:(\d+)", line)
            assert announced, line
            yield process, int(announced[1])
        finally:
            process.kill()


def http_server(root, *arguments, **options):
    return listening([SERVER, "--http", "--port", "0", root, *arguments], **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def request(method, params, stateless=False):
    if stateless:
        meta = {"io.modelcontextprotocol/protocolVersion": STATELESS, "io.modelcontextprotocol/clientCapabilities": {}}
        params = {**params, "_meta": {**params.get("_meta", {}), **meta}}
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def split_note(text):
    """A reply's note, body and cursor."""
    note, body = text.split("\n", 1) if text.startswith("[note] ") else ("", text)
    cursor = re.search(r'cursor="([^"]+)"$', note)
    return note, body, cursor and cursor[1]


class Client:
    def call(self, name, **arguments):
        return self.request("tools/call", {"name": name, "arguments": arguments})["result"]["content"][0]["text"]

    def pages(self, name, **arguments):
        """The bodies of a call and of all its continuations."""
        while True:
            text = self.call(name, **arguments)
            assert not text.startswith("error["), text
            _, body, arguments["cursor"] = split_note(text)
            yield body
            if not arguments["cursor"]:
                return


class StdioClient(Client, contextlib.AbstractContextManager):
    def __init__(self, *arguments, **options):
        self.process = subprocess.Popen([SERVER, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)

    def __exit__(self, *_):
        self.process.stdin.close()
        assert self.process.wait(timeout=30) == 0

    def send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(read_line(self.process.stdout))

    def request(self, method, params, stateless=False):
        self.send(request(method, params, stateless))
        return self.receive()


class HttpClient(Client):
    """Streamable HTTP in either era, on a new connection for each request."""

    def __init__(self, port, stateless=True):
        self.port, self.stateless = port, stateless
        self.headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        if not stateless:
            self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}})
            self.headers["Mcp-Session-Id"] = self.response.headers["Mcp-Session-Id"]

    def request(self, method, params):
        mirrored = {"Mcp-Protocol-Version": STATELESS, "Mcp-Method": method, "Mcp-Name": params.get("name", "")}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=20)) as connection:
            headers = {**self.headers, **(mirrored if self.stateless else {})}
            connection.request("POST", "/mcp", json.dumps(request(method, params, self.stateless)), headers)
            self.response = connection.getresponse()
            assert self.response.status == 200, self.response.status
            return json.load(self.response)


def through_official_client(language, **plan):
    """Runs tests/clients/typescript.mjs or python.py, and gives its report."""
    command = {"typescript": ["node", TESTS / "clients/typescript.mjs"], "python": [sys.executable, TESTS / "clients/python.py"]}
    return json.loads(subprocess.check_output([*command[language], json.dumps({"token": TOKEN, **plan})], timeout=120))


def process_status(process, field):
    """A number from /proc/PID/status, such as VmHWM in KiB."""
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
