"""A small OpenID Connect provider on loopback: the code flow, which checks the client's secret and PKCE."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote_plus, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "auditor", "client+secret:50%"
BASIC, POST = "client_secret_basic", "client_secret_post"
_FORM = """<!doctype html><link rel="icon" href="data:,"><form method="post"><input name="sub">
<button>Authorize</button><button name="deny" value="1">Deny</button></form>"""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _answer(self, body, status=200, **headers):
        self.send_response(status)
        kind = "text/html" if isinstance(body, str) else "application/json"
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_GET(self):
        path, own = urlsplit(self.path).path, self.server
        if path == "/authorization":
            self._answer(_FORM)
        elif path == "/userinfo":
            subject = own.tokens[self.headers["Authorization"].removeprefix("Bearer ")]
            self._answer({"sub": subject, **own.people[subject]})
        elif path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(own.key.public_key(), as_dict=True)
            self._answer({"keys": [key | {"kid": "1"}]})
        else:
            endpoints = {
                f"{name}_endpoint": f"{own.url}/{name}" for name in ("authorization", "token", "userinfo")
            }
            listed = {"token_endpoint_auth_methods_supported": own.listed} if own.listed else {}
            self._answer({**listed, "issuer": own.url, "jwks_uri": f"{own.url}/keys", **endpoints})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        (self._give_token if self.path == "/token" else self._authorize)(form)

    def _authorize(self, form):
        asked, code = dict(parse_qsl(urlsplit(self.path).query)), secrets.token_hex()
        self.server.codes[code] = asked | form
        answer = {"error": "access_denied"} if "deny" in form else {"code": code}
        self._answer(
            "", 303, Location=f"{asked['redirect_uri']}?{urlencode(answer | {'state': asked['state']})}"
        )

    def _credentials(self, form):
        if self.server.method == POST:
            return [form.get("client_id"), form.get("client_secret")]
        pair = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        return [unquote_plus(part) for part in pair.split(":")]

    def _give_token(self, form):
        own, token = self.server, secrets.token_hex()
        if self._credentials(form) != [CLIENT_ID, CLIENT_SECRET]:
            self._answer({"error": "invalid_client"}, 401)
            return
        asked = own.codes.pop(form["code"])
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        given = (form["redirect_uri"], challenge.decode().rstrip("="))
        if given != (asked["redirect_uri"], asked["code_challenge"]):
            self._answer({"error": "invalid_grant"}, 400)
            return
        own.tokens[token] = subject = asked["sub"]
        audience = own.people[subject].get("aud", CLIENT_ID)
        claims = {"iss": own.url, "aud": audience, "sub": subject, "exp": int(time.time()) + 300}
        id_token = jwt.encode(claims, own.key, "RS256", {"kid": "1"})
        self._answer({"access_token": token, "token_type": "Bearer", "id_token": id_token})


@contextmanager
def provider(method=BASIC, listed=(), port=0, **claims_by_subject):
    """Yields its issuer. The client is registered with `method`, and the provider says that it knows `listed`."""
    with ThreadingHTTPServer(("127.0.0.1", port), _Handler) as server:
        server.url, server.key = (
            f"http://127.0.0.1:{server.server_port}",
            rsa.generate_private_key(65537, 2048),
        )
        server.method, server.listed = method, listed
        server.people, server.codes, server.tokens = claims_by_subject, {}, {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()
