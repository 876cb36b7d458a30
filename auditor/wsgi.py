import os
from collections.abc import Iterable
from typing import Any

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "auditor.settings")

_django = get_wsgi_application()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    # Django would decode the query in the body's charset, and an odd one raises before any middleware runs.
    media_type, *parameters = environ.get("CONTENT_TYPE", "").split(";")
    if parameters:
        boundary = [one for one in parameters if one.strip().lower().startswith("boundary=")]
        environ["CONTENT_TYPE"] = ";".join([media_type, *boundary])
    return _django(environ, start_response)
