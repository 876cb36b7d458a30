"""Every route that the URL resolver knows, and a project that holds a real object for each to name."""

from datetime import timedelta
from typing import NamedTuple
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from auditor.alerts.outbox import send_test
from auditor.readers.otlp.decode import decode_request
from auditor.store.credentials import create_key, create_link, find_key
from auditor.store.ingest import ingest
from auditor.store.models import Membership
from auditor.store.results import now
from tests.support.batches import as_spans
from tests.support.inputs import shared_pair
from tests.support.reports import stored_report
from tests.support.stored import configure, send

# In the name of everything that `furnish` stores, so that a leak shows in any answer.
MARK = "classified"


def every_route(patterns=None, prefix=""):
    """Each as a template, such as `/p/%(slug)s/findings/%(key)s/`."""
    routes = []
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        regex = prefix + pattern.pattern.regex.pattern.removeprefix("^")
        if isinstance(pattern, URLResolver):
            routes += every_route(pattern.url_patterns, regex)
        else:
            routes += [f"/{template}" for template, _ in normalize(regex)]
    return list(dict.fromkeys(routes))


class Addresses(NamedTuple):
    # A route with a new parameter needs a value here.
    arguments: dict
    # For the pages that take their object from the query, by how their route ends.
    queries: dict

    def of(self, route, **changed):
        query = next((one for ending, one in self.queries.items() if route.endswith(ending)), None)
        return route % (self.arguments | changed) + (f"?{urlencode(query)}" if query else "")

    def names_an_object(self, route):
        named = route.replace("%(slug)s", "").replace("%(signal)s", "")
        return "%(" in named or route.endswith(tuple(self.queries))


def furnish(project):
    point, trace, event = f"{MARK}-point", "r1", "e1"
    spans = as_spans(point, 0, now() // 10**6)
    ingest(project, decode_request(spans.options["data"], "traces", False, now()))
    configure(project, f"models: {{{MARK}: gpt-4o}}")
    verdict, repair = shared_pair(point=point, trace=trace, text=MARK)
    finding = send(project, [verdict | {"id": event}, repair])["findings"][0]
    stored_report(project)
    channel = project.channels.create(kind="webhook", name=MARK, target="http://127.0.0.1:9/hook")
    send_test(channel)
    colleague = User.objects.create_user(f"{MARK}-colleague")
    arguments = {
        "slug": project.slug,
        "key": finding["id"],
        "trace": trace,
        "number": 1,
        "format": "json",
        "import_id": project.imports.create(name=f"{MARK}.csv").id,
        "key_id": find_key(create_key(project, MARK)).id,
        "channel_id": channel.id,
        "delivery_id": channel.deliveries.get().id,
        "membership_id": project.memberships.create(user=colleague, role=Membership.Role.EDITOR).id,
        "token": create_link(colleague, timedelta(hours=1)),
        "signal": "traces",
        "version": "1",
    }
    queries = {
        "/trace/": {"id": trace},
        "/event/": {"id": event},
        "/span/": {"trace": spans.trace, "id": f"{1:016x}"},
        "/point/": {"name": point},
        "/behind/": {"name": point, "show": "all-wrong"},
        "/watchdog/": {"point": point},
        "/combine/": {"point": point},
        **{f"/trials/{page}": {"point": point} for page in ("", "items/", "upload/", "disagreements/")},
        "/purge/": {"id": trace},
        **{path: {"point": point, "component": "fixer"} for path in ("/step/", "/step/preview/")},
    }
    return Addresses(arguments, queries)
