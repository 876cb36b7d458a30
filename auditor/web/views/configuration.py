from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from auditor.core.results.models import Models
from auditor.readers.config.writing import starting_config
from auditor.reports.sections.models import routes_cell
from auditor.store.configs import latest_version
from auditor.store.models import Lane, Project
from auditor.web.access import ProjectRequest, project_page
from auditor.web.diffs import diff_lines
from auditor.web.downloads import attachment

VERSIONS_SHOWN = 50


def lineups(project: Project) -> dict[str, Models]:
    results = project.results.filter(lane=Lane.LINEUP).order_by("point").values_list("point", "blocks")
    return {point: blocks["models"] for point, blocks in results if "models" in blocks}


@project_page()
def configuration(request: ProjectRequest) -> HttpResponse:
    points = lineups(request.project)
    rows = [
        {
            "point": point,
            "seat": seat,
            "bound": next((step["name"] for route in seat["declared"] for step in route["steps"][1:2]), None),
            "cell": routes_cell(seat["declared"], "unknown"),
        }
        for point, block in points.items()
        for seat in block["seats"]
        if seat["is_declared"]
    ]
    context = {
        "version": latest_version(request.project.id),
        "versions": request.project.config_versions.defer("files")[:VERSIONS_SHOWN],
        "rows": rows,
        "has_events": any(seat["observed"] for block in points.values() for seat in block["seats"]),
    }
    return render(request, "configuration/configuration.html", context)


@project_page()
def version(request: ProjectRequest, number: int) -> HttpResponse:
    shown = get_object_or_404(request.project.config_versions, number=number)
    earlier = request.project.config_versions.filter(number__lt=number).first()
    before = {file["name"]: file["text"] for file in earlier.files} if earlier else {}
    after = {file["name"]: file["text"] for file in shown.files}
    gone, new = before.keys() - after.keys(), after.keys() - before.keys()
    if len(gone) == len(new) == 1:  # The same file under another name.
        before[new.pop()] = before.pop(gone.pop())
    files = [
        {"name": name, "text": after.get(name), "diff": diff_lines(before.get(name, ""), after.get(name, ""))}
        for name in {**after, **before}
    ]
    return render(
        request, "configuration/version.html", {"version": shown, "earlier": earlier, "files": files}
    )


@project_page()
def starter(request: ProjectRequest) -> HttpResponse:
    return attachment(starting_config(lineups(request.project)).encode(), "auditor.yaml", "application/yaml")
