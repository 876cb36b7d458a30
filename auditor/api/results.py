from django.http import HttpResponse
from ninja import Router

from auditor.api import schemas
from auditor.api.auth import MAY_READ, KeyedRequest
from auditor.reports.formats.json import to_json
from auditor.store.events import count_events
from auditor.store.freshness import analysed_through
from auditor.store.jobs import outstanding
from auditor.store.results import result_document
from auditor.store.spans import count_spans

router = Router(tags=["results"], auth=MAY_READ)
_RESULT = schemas.content("The result document.", {"application/json": schemas.reference("ResultDocument")})


@router.get("/progress", response=schemas.Progress)
def get_progress(request: KeyedRequest) -> schemas.Progress:
    """Whether work is outstanding. Everything that had been received by `analysed_through` is in the audit."""
    project_id = request.auth.project_id
    return schemas.Progress(
        analysed_through=analysed_through(project_id), pending=outstanding(project_id).exists()
    )


@router.get("/status", response=schemas.Status)
def get_status(request: KeyedRequest) -> schemas.Status:
    """Stored counts, and the progress. Once `pending` is false, the audit covers what was counted.

    Counting takes longer as a project grows, so poll `/progress` to wait for the audit.
    """
    project_id = request.auth.project_id
    return schemas.Status(
        events=count_events(project_id), spans=count_spans(project_id), **get_progress(request).model_dump()
    )


@router.get("/audit", openapi_extra={"responses": {200: _RESULT}})
def get_audit(request: KeyedRequest) -> HttpResponse:
    """The latest result document."""
    return HttpResponse(to_json(result_document(request.auth.project)), content_type="application/json")
