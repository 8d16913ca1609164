# SPDX-License-Identifier: GPL-2.0-only
"""Be nginx's clients, on ./socket, and its slow upstream, on ./upstream.

The upstream holds its replies until every slow request has come, so they
overlap on any machine. For each, print the times that its start and its end
must lie between.
"""
import json
import socket
import time

SLOW = 20
FAST_AFTER_EACH = 2


def ask(path):
    client = socket.socket(socket.AF_UNIX)
    client.connect("socket")
    client.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
    return client


def read_reply(client):
    """nginx frees the request before it closes the connection."""
    with client, client.makefile("rb") as reply:
        assert reply.read().startswith(b"HTTP/1.1 200")


def main():
    upstream = socket.socket(socket.AF_UNIX)
    upstream.bind("upstream")
    upstream.listen()
    held = []
    for number in range(SLOW):
        times = {"uri": f"/slow/{number}", "sent": time.monotonic_ns()}
        client = ask(times["uri"])
        proxy, _ = upstream.accept()
        proxy.recv(4096)
        times["forwarded"] = time.monotonic_ns()
        held.append((times, client, proxy))
        for _ in range(FAST_AFTER_EACH):
            read_reply(ask("/fast"))
    time.sleep(0.06)
    # Neither the order of arrival nor its reverse.
    for times, client, proxy in held[1::2] + held[::2]:
        times["released"] = time.monotonic_ns()
        with proxy:
            proxy.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n")
        read_reply(client)
        times["answered"] = time.monotonic_ns()
        print(json.dumps(times))


main()
