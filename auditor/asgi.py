"""What the web server runs: Django on a few threads, which no request gets before all of it has arrived.

Django's own ASGI handler would put large bodies on disk before their text is redacted, and whole exports in memory.
"""

import resource
from contextlib import suppress

from django.conf import settings

from auditor import limits, wsgi
from auditor.serving.gateway import Gateway

if pool := settings.DATABASES["default"]["OPTIONS"].get("pool"):
    from auditor.serving.postgresql import WatchedConnection

    # Only here, since a job or a migration has nobody waiting for its answer.
    pool["connection_class"] = WatchedConnection

# The usual allowance of 1,024 open files would run out long before the connections do.
_allowed, _most = resource.getrlimit(resource.RLIMIT_NOFILE)
with suppress(ValueError, OSError):
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(_allowed, min(2 * limits.MAX_CONNECTIONS, _most)), _most))

application = Gateway(
    wsgi.application,
    # An upload comes with the rest of its form.
    largest_body=max(limits.MAX_BODY_BYTES + limits.MIB, settings.DATA_UPLOAD_MAX_MEMORY_SIZE),
    longest_wait=settings.DATABASE_TIMEOUT_S,
)
