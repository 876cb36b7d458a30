"""The wheel, installed outside the checkout."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import requests

from tests.support.server import Server

CHECKOUT = Path(__file__).resolve().parents[2]


def test_an_installed_wheel_serves_pages_and_static_files(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, CHECKOUT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "--python", tmp_path / "env/bin/python", "install", "--no-deps", wheel], check=True)
    # The dependencies are borrowed. The checkout's own path file is not followed from there.
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    with (
        Server(tmp_path, program=[str(tmp_path / "env/bin/auditor")], is_first_start=True) as server,
        requests.Session() as browser,
    ):
        api = server.start("--demo").api("demo-simulated")
        api.audit()
        assert "share a model key" in browser.get(server.link).text
        for path in "css/tokens.css", "django_htmx/django-htmx.js":
            assert browser.get(f"{server.url}/static/{path}").status_code == 200
        lines = api.get("/api/v1/events").text.splitlines(keepends=True)
        panel = "".join(line for line in lines if '"support-answers"' in line)
        assert "<svg" in server.run("audit", "-", "--format=html", input=panel).stdout
