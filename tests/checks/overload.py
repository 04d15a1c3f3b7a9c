"""Under a 512 MiB cap, clients that misbehave are refused or dropped while another is served.

Everything here goes to one server that this script starts on loopback, and is bounded in count and time.
"""

import contextlib
import json
import resource
import socket
import time

from support import TOKEN, HttpClient, folder, http_server, process_status, request

MIB = 1 << 20
STALL_SECONDS = 30
HEAD = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\n"
BIG_READ = json.dumps(request("tools/call", {"name": "read_file", "arguments": {"path": "big", "max_bytes": MIB}}))


def connect(stack, port):
    return stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=45))


def post(target, body):
    return f"POST {target} HTTP/1.1\r\n{HEAD}Content-Length: {len(body)}\r\n\r\n{body}".encode()


def status(connection):
    return int(connection.recv(4096).split()[1])


def is_closed(connection):
    """Reads until the server closes the connection, or the socket's time is up."""
    with contextlib.suppress(ConnectionError):
        while connection.recv(MIB):
            pass
    return True


def endless_headers(stack, port, serve_another):
    connection = connect(stack, port)
    with contextlib.suppress(ConnectionError):
        connection.sendall(b"GET /health HTTP/1.1\r\n" + (b"X: " + b"x" * 4000 + b"\r\n") * 8000)
    assert status(connection) == 431 and is_closed(connection)


def oversized_bodies(stack, port, serve_another):
    declared, chunked = connect(stack, port), connect(stack, port)
    declared.sendall(f"POST /mcp HTTP/1.1\r\n{HEAD}Content-Length: {1 << 40}\r\n\r\n".encode())
    chunked.sendall(f"POST /mcp HTTP/1.1\r\n{HEAD}Transfer-Encoding: chunked\r\n\r\n".encode() + (b"100000\r\n" + b" " * MIB + b"\r\n") * 20)
    assert (status(declared), status(chunked)) == (413, 413)
    # Each of these is under the limit, but together they are over the cap.
    unfinished = [connect(stack, port) for _ in range(40)]
    for connection in unfinished:
        connection.sendall(post("/mcp", " " * (15 * MIB))[:-1])
    serve_another()
    assert status(unfinished[-1]) == 503


def silent_connections(stack, port, serve_another):
    silent = [connect(stack, port) for _ in range(2000)]
    serve_another()
    assert all(map(is_closed, silent))


def readers_that_never_read(stack, port, serve_another):
    stream, poster = connect(stack, port), connect(stack, port)
    stream.sendall(f"GET /sse HTTP/1.1\r\n{HEAD}\r\n".encode())
    target = next(line for line in stream.makefile() if line.startswith("data: ")).split()[1]
    assert any((poster.sendall(post(target, BIG_READ)), status(poster))[1] == 503 for _ in range(5000))
    for _ in range(200):
        connect(stack, port).sendall(post("/mcp", BIG_READ) * 10)
    time.sleep(2)
    serve_another()
    time.sleep(STALL_SECONDS)
    poster = connect(stack, port)
    poster.sendall(post(target, BIG_READ))
    assert status(poster) == 404


def check(misbehave, descriptors=8192):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (512 * MIB, 512 * MIB))
        resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))

    def serve_another():
        assert HttpClient(port).call("read_file", path="small") == "text"

    with folder({"small": "text", "big": "x" * MIB}) as root, http_server(root, preexec_fn=cap) as (server, port):
        with contextlib.ExitStack() as stack:
            misbehave(stack, port, serve_another)
        serve_another()
        print(f"ok: {misbehave.__name__} with {descriptors} descriptors, peak {process_status(server, 'VmHWM') // 1024} MiB")


def more_connections_than_descriptors(stack, port, serve_another):
    connections = [connect(stack, port) for _ in range(500)]
    serve_another()
    assert is_closed(connections[0])


resource.setrlimit(resource.RLIMIT_NOFILE, (8192, max(8192, resource.getrlimit(resource.RLIMIT_NOFILE)[1])))
for misbehave in [endless_headers, oversized_bodies, silent_connections, readers_that_never_read]:
    check(misbehave)
check(more_connections_than_descriptors, descriptors=64)
