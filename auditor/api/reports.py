from datetime import datetime
from typing import Annotated, Literal

from django.http import Http404, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header
from ninja import Router, Schema
from ninja.errors import HttpError
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from auditor.api import schemas
from auditor.api.auth import MAY_READ, KeyedRequest
from auditor.api.bodies import read_body
from auditor.reports.formats import FORMATS
from auditor.reports.stored.archive import cancel_report, file_name, file_of, listing, request_report
from auditor.reports.stored.scope import ScopeError, read_scope
from auditor.store.models import Report

router = Router(tags=["reports"], auth=MAY_READ)
PAGE = 100
FormatName = Annotated[str, Field(json_schema_extra={"enum": list(FORMATS)})]
_FILE = schemas.content("The file.", {one.media_type.partition(";")[0]: {} for one in FORMATS.values()})


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    points: list[str] = []
    start: Annotated[str | None, Field(alias="from")] = None
    end: Annotated[str | None, Field(alias="to")] = None
    excerpts: bool = False


class File(Schema):
    url: str
    sha256: str


class Entry(Schema):
    number: int
    state: Literal["pending", "ready", "failed"]
    progress: int
    status: str
    author: str
    created_at: datetime
    points: list[str]
    range: dict[str, datetime | None]
    excerpts: bool
    sha256: str | None
    supersedes: int | None
    files: dict[str, File]


class Entries(Schema):
    reports: list[Entry]


def _entry(report: Report) -> dict[str, object]:
    copied = (
        "number",
        "state",
        "progress",
        "status",
        "author",
        "created_at",
        "points",
        "excerpts",
        "supersedes",
    )
    return {name: getattr(report, name) for name in copied} | {
        "range": {"from": report.start, "to": report.end},
        "sha256": report.sha256 or None,
        "files": {
            file.format: {"url": f"/api/v1/reports/{report.number}/{file.format}", "sha256": file.sha256}
            for file in report.files.all()
        },
    }


def _find(request: KeyedRequest, number: int) -> Report:
    report = listing(request.auth.project).filter(number=number).first()
    if report is None:
        raise Http404(f"There is no report {number}.")
    return report


@router.post(
    "/reports",
    response={202: Entry},
    openapi_extra={"requestBody": {"content": {"application/json": {"schema": Order.model_json_schema()}}}},
)
def post_report(request: KeyedRequest) -> HttpResponse:
    """Has a worker make the next report; with no body, of everything. The key needs both scopes."""
    if not request.auth.allows("ingest"):
        raise HttpError(403, "A read-only key may list and download reports, but not make one.")
    project = request.auth.project
    try:
        order = Order.model_validate_json(read_body(request).strip() or b"{}")
        scope = read_scope(project, order.points, order.start, order.end, excerpts=order.excerpts)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, one['loc'])) or 'body'}: {one['msg']}" for one in error.errors()[:10])
        raise HttpError(400, "; ".join(faults)) from None
    except ScopeError as error:
        raise HttpError(400, str(error)) from None
    entry = Entry.model_validate(_entry(request_report(project, scope, f"key {request.auth}")))
    headers = {"Location": f"/api/v1/reports/{entry.number}"}
    return JsonResponse(entry.model_dump(), status=202, headers=headers)


@router.get("/reports", response=Entries)
def list_reports(request: KeyedRequest, before: int | None = None) -> dict[str, object]:
    """The latest 100, newest first. `before` is a report's number, and gives the ones before it."""
    reports = listing(request.auth.project)
    page = reports if before is None else reports.filter(number__lt=before)
    return {"reports": [_entry(report) for report in page[:PAGE]]}


@router.get("/reports/{int:number}", response={200: Entry, 404: schemas.Failure})
def get_report(request: KeyedRequest, number: int) -> dict[str, object]:
    """Poll this until `state` is no longer `pending`."""
    return _entry(_find(request, number))


@router.delete("/reports/{int:number}", response={200: Entry, 404: schemas.Failure, 409: schemas.Failure})
def delete_report(request: KeyedRequest, number: int) -> dict[str, object]:
    """Cancels a pending report, which stays in the list as `failed`. The key needs both scopes."""
    if not request.auth.allows("ingest"):
        raise HttpError(403, "A read-only key may list and download reports, but not cancel one.")
    if not cancel_report(_find(request, number), f"key {request.auth}"):
        raise HttpError(409, f"Report {number} has ended, and never changes.")
    return _entry(_find(request, number))


@router.get(
    "/reports/{int:number}/{format}",
    response={200: None, 404: schemas.Failure, 409: schemas.Failure},
    openapi_extra={"responses": {200: _FILE}},
)
def download_report(request: KeyedRequest, number: int, format: FormatName) -> HttpResponse:
    """The same bytes every time. 409 until the report is ready."""
    report = _find(request, number)
    if report.state != Report.State.READY:
        raise HttpError(409, f"Report {number} is not ready. {report.status}")
    kept = [file.format for file in report.files.all()]
    if format not in kept:
        raise Http404(f"The formats are {', '.join(kept)}.")
    headers = {"Content-Disposition": content_disposition_header(True, file_name(report, format))}
    return HttpResponse(file_of(report, format), FORMATS[format].media_type, headers=headers)
