"""How long one project's shared-model alert takes while another project is in trouble."""

import json
import time
from collections.abc import Callable, Iterator
from itertools import count
from statistics import median
from threading import Thread

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.results import Result
from benchmarks.running import auditor, seconds_until, send, send_events, settle
from tests.support.applications import PROTOBUF, as_request, call
from tests.support.inputs import shared_pair
from tests.support.receivers import Receiver
from tests.support.server import Api, Server

REQUESTS, PODS, REPORTED = 1500, 4000, 1300
ALERTS = 3
# With the default limits, most of the trouble would be refused.
RAISED = {"AUDITOR_MAX_POINTS": "10000", "AUDITOR_MAX_COMPONENTS": "10000"}

_serial = count()


def _post_spans(api: Api, bodies: list[bytes]) -> None:
    send(f"{api.url}/v1/traces", {**api.headers, "Content-Type": PROTOBUF}, bodies, senders=1)


def _ids_in_names(api: Api) -> None:
    spans = [
        call(number, place, f"{role}-{number:08x}", text)
        for number in range(1, REQUESTS + 1)
        for place, role, text in ((1, "judge", "FAIL"), (2, "repairer", "Mended."))
    ]
    _post_spans(api, [as_request(spans[first : first + 500]).body for first in range(0, len(spans), 500)])


def _pod_suffixes(api: Api) -> None:
    requests = []
    for pod in range(1, PODS + 1):
        request = ExportTraceServiceRequest.FromString(as_request([call(pod, 1, "judge", "PASS")]).body)
        request.resource_spans[0].resource.attributes[0].value.string_value = f"checkout-7d9f8-{pod:05x}"
        requests.append(request.SerializeToString())
    # Messages that are joined end to end are one message.
    _post_spans(api, [b"".join(requests[first : first + 500]) for first in range(0, PODS, 500)])


def _small_points(api: Api) -> None:
    events = (
        one for number in range(REPORTED) for one in shared_pair(point=f"p{number}", trace=f"t{number}")
    )
    send_events(api, ["\n".join(map(json.dumps, events)).encode()])


def _delays(api: Api, receiver: Receiver) -> list[float]:
    def delay(point: str) -> float:
        start = time.perf_counter()
        send_events(api, ["\n".join(map(json.dumps, shared_pair(point=point, trace=point))).encode()])
        seconds_until(lambda: any(json.dumps(point).encode() in one.body for one in receiver.requests), 0.02)
        return time.perf_counter() - start

    return [delay(f"offending-{next(_serial)}") for _ in range(ALERTS)]


def _listen(server: Server, receiver: Receiver) -> Api:
    api = server.api("calm")
    code = (
        "from auditor.alerts.channels import KINDS; from auditor.store.projects import find_project; "
        f"find_project('calm').channels.create(kind='webhook', target={receiver.url!r}, "
        "secret=KINDS['webhook'].new_secret())"
    )
    server.run("shell", "-c", code, check=True)
    return api


def _during(
    what: str, database: str, trouble: Callable[[Api], object], before: Callable[[Api], None] | None = None
) -> Result:
    """The slowest of a few alerts in a row, the first of them sent a second after the trouble begins."""
    with auditor(database, AUDITOR_ALLOW_PRIVATE_WEBHOOKS="true", **RAISED) as server, Receiver() as receiver:
        calm, noisy = _listen(server, receiver), server.api("noisy")
        idle = median(_delays(calm, receiver))
        if before:
            before(noisy)
            settle(noisy)
        sender = Thread(target=trouble, args=[noisy])
        sender.start()
        time.sleep(1)
        slowest = max(_delays(calm, receiver))
        sender.join()
    return Result(f"Event to webhook during {what}", slowest, idle, "s", at_most=2)


def measure(database: str) -> Iterator[Result]:
    yield _during(f"{REQUESTS:,} judges and {REQUESTS:,} repairers", database, _ids_in_names)
    yield _during(f"{PODS:,} new points", database, _pod_suffixes)
    yield _during(
        f"a report on {REPORTED:,} points", database, lambda api: api.post("/api/v1/reports"), _small_points
    )
