"""A stand-in for the route that takes events, and for a proxy in front of it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        own, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        own.requests.append(body)
        own.gate.wait(120)
        status, headers, answer = 200, {}, {"detail": "As any other API might say it."}
        if own.answers:
            status, headers = own.answers.pop(0)
        elif own.largest and len(body) > own.largest:
            status = 413
        else:
            answer = {"accepted": body.count(b"\n"), "duplicates": 0, "rejected": []}
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class Intake(ThreadingHTTPServer):
    """Gives each of `answers` in turn, and then receipts. While `gate` is cleared, it hangs."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.answers, self.largest, self.gate = [], [], None, threading.Event()
        self.gate.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *_):
        pass

    def __exit__(self, *_):
        self.gate.set()
        self.shutdown()
        self.server_close()
