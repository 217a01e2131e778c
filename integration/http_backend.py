"""Terraform's http backend on 127.0.0.1, with a hook for injecting races and faults."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class HttpBackend(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/state"
        self.data = b""
        self.lock = None
        self.checks_the_id = False
        self.requests = []
        self.hook = lambda method: None  # may return a status to answer with instead
        self.mutex = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def block(self, locking=True):
        names = ("address", "lock_address", "unlock_address") if locking else ("address",)
        settings = "".join(f'    {name} = "{self.url}"\n' for name in names)
        return f'terraform {{\n  backend "http" {{\n{settings}  }}\n}}\n'

    @property
    def state(self):
        return json.loads(self.data)

    @state.setter
    def state(self, value):
        self.data = json.dumps(value, indent=2).encode()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Tests kill clients in mid-request."""


def _id(lock):
    return json.loads(lock or "{}").get("ID")


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        server, reply = self.server, b""
        server.body = body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append(self.command)
        status = server.hook(self.command)
        with server.mutex:
            if status:
                pass
            elif self.command == "GET":
                status, reply = (200 if server.data else 404), server.data
            elif self.command == "POST":
                server.data = body
            elif self.command == "LOCK" and server.lock:
                status, reply = 423, server.lock
            elif (
                self.command == "UNLOCK" and server.checks_the_id and _id(body) != _id(server.lock)
            ):
                status = 409
            else:
                server.lock = body if self.command == "LOCK" else None
        self.send_response(status or 200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_LOCK = do_UNLOCK = answer

    def log_message(self, *_):
        pass
