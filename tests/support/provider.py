"""An OpenID Connect provider on loopback: oidc-provider-mock, without its stylesheet from elsewhere."""

import re
import threading
from contextlib import contextmanager

import oidc_provider_mock
from werkzeug.serving import make_server


@contextmanager
def provider(**claims_by_subject):
    users = [oidc_provider_mock.User(sub=sub, claims=claims) for sub, claims in claims_by_subject.items()]
    app = oidc_provider_mock.app(user_claims=users)

    @app.after_request
    def keep_to_loopback(response):
        if response.mimetype == "text/html":
            response.set_data(
                re.sub(rb"<link[^>]*>", b'<link rel="icon" href="data:,">', response.get_data())
            )
        return response

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()
