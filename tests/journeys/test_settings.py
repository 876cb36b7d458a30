"""Settings do what the deployment guide says, in real processes."""

import shutil
import subprocess
import sys

import pytest

from tests.support.server import Server, clean_environment, run_auditor
from tests.support.services import free_port, need, wait_for

# The command sets itself up for every address, but the server that it becomes listens only on loopback.
ON_LOOPBACK = """
from auditor.management import cli, processes
web = processes.web
processes.web = lambda host, *rest: web("127.0.0.1", *rest)
cli.main()
"""


def python(code, tmp_path, **variables):
    env = clean_environment(AUDITOR_HOME=str(tmp_path), **variables)
    return run_auditor("-c", code, program=[sys.executable], env=env)


@pytest.mark.parametrize(("allowed", "statuses"), [("", [200, 200]), ("web, audit.test", [200, 400])])
def test_web_on_every_address_answers_to_its_name_in_a_compose_network(tmp_path, allowed, statuses):
    server = Server(tmp_path, AUDITOR_ALLOWED_HOSTS=allowed)
    api = server.api("acme")
    command = [sys.executable, "-c", ON_LOOPBACK, "web", "--host", "0.0.0.0", "--port", str(server.port)]
    server.process = subprocess.Popen(command, env=server.env)
    with server:
        wait_for(lambda: api.get("/healthz").ok, "the web server", ignoring=OSError)
        answers = [api.post("/v1/traces", json={}, headers={"Host": name}) for name in ("web:8000", "other")]
    assert [one.status_code for one in answers] == statuses


def test_a_secret_that_starts_with_a_dollar_is_used_as_given(tmp_path):
    secret = "$PATH-and-twenty-more-characters"
    code = "from auditor.settings import *; print(SECRET_KEY, METRICS_TOKEN)"
    assert (
        python(code, tmp_path, AUDITOR_SECRET_KEY=secret, AUDITOR_METRICS_TOKEN=secret).stdout.split()
        == [secret] * 2
    )


@pytest.mark.postgresql
def test_rediss_takes_only_a_trusted_certificate_for_its_own_name(tmp_path):
    port, certificate, key = free_port(), tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    openssl = need(shutil.which("openssl"), "OpenSSL")
    subprocess.run(
        [openssl, *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no".split()
    files = ["--tls-cert-file", certificate, "--tls-key-file", key, "--save", ""]

    def fault(host, query="", **variables):
        code = "from auditor.tasks.app import app; app.connection_for_write().channel()"
        return python(
            code, tmp_path, CELERY_BROKER_URL=f"rediss://{host}:{port}/0{query}", **variables
        ).stderr

    program = need(shutil.which("redis-server"), "Redis")
    with subprocess.Popen([program, *options, *files], stdout=subprocess.PIPE, text=True) as redis:
        try:
            assert any("Ready to accept" in line for line in redis.stdout)
            assert "CERTIFICATE_VERIFY_FAILED" in fault("127.0.0.1")
            assert fault("127.0.0.1", SSL_CERT_FILE=str(certificate)) == ""
            assert fault("127.0.0.1", f"?ssl_ca_certs={certificate}") == ""
            assert "Hostname mismatch" in fault("localhost", f"?ssl_ca_certs={certificate}")
        finally:
            redis.kill()
