import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

# Without these, litellm downloads a price list and boto3 looks for credentials on the network.
os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", AWS_EC2_METADATA_DISABLED="true", NO_PROXY="127.0.0.1")


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        body = self.server.bodies.pop(0)
        self.send_response(body.status)
        self.send_header("content-type", body.content_type)
        self.send_header("content-length", str(len(body.data) + body.lost))
        self.end_headers()
        self.wfile.write(body.data)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def running_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(running_server):
    """A provider that answers with `bodies` in turn, and keeps the `requests` that it gets."""
    running_server.bodies, running_server.requests = [], []
    return running_server
