import gzip
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse


def _script() -> bytes:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))).read_bytes()


@cache
def _compressed() -> bytes:
    return gzip.compress(_script(), compresslevel=6)


@login_not_required
def plotly(request: HttpRequest, version: str) -> HttpResponse:
    """From the installed package. The version is in the address so that browsers can keep it for good."""
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_compressed(), "text/javascript", headers={**headers, "Content-Encoding": "gzip"})
    return HttpResponse(_script(), "text/javascript", headers=headers)
