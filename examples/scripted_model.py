"""A simulated model behind OpenAI's chat API, on loopback. It writes, checks and mends listings of flats."""

import json
import re
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

FACTS = ("rent", "floor area", "energy rating")
# What each draft leaves out, in turn.
GAPS = ([], ["rent"], ["energy rating"], ["floor area", "energy rating"], ["rent", "energy rating"])
# The model does not know this one, so a listing that lacks it never passes.
UNKNOWN = "energy rating"


def reply(prompt: str) -> str:
    request, _, listing = prompt.partition("\n")
    if flat := re.fullmatch(r"Write a listing for flat (\d+)\.", request):
        given = [fact for fact in FACTS if fact not in GAPS[int(flat[1]) % len(GAPS)]]
        return f"Simulated listing of flat {flat[1]}." + "".join(f" It gives the {fact}." for fact in given)
    if request.startswith("Check"):
        problems = [f"no {fact}" for fact in FACTS if fact not in listing]
        return json.dumps({"approved": not problems, "problems": problems})
    fact = next(fact for fact in FACTS if fact in request)
    return f"{listing} It is lovely." if fact == UNKNOWN else f"{listing} It gives the {fact}."


class Chat(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["messages"][-1]["content"]
        text = reply(prompt)
        read, written = len(prompt.split()), len(text.split())
        completion = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "object": "chat.completion",
            "model": request["model"],
            "choices": [
                {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
            ],
            "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(completion).encode())

    def log_message(self, *_: object) -> None:
        """A line for each call would bury the example's own output."""


def serve() -> str:
    """Answers in the background until the program ends. Returns the base URL."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Chat)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"
