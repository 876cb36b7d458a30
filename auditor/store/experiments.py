"""Which mark of invalidity covers an experiment. One is known by its name and its point."""

from auditor.store.models import Invalidation, Lane, PointResult


def marks_on(project_id: int, name: str, point: str) -> list[Invalidation]:
    """The standing ones, newest first. Canaries at a point without outputs go with the outputs elsewhere."""
    standing = Invalidation.objects.filter(project_id=project_id, experiment=name, lifted_at=None)
    marks = list(standing.order_by("-id"))
    if all(mark.point == point for mark in marks):
        return marks
    results = PointResult.objects.filter(project_id=project_id, lane=Lane.ANALYSIS)
    has_outputs = {
        place: bool(experiment["arms"])
        for place, blocks in results.values_list("point", "blocks")
        if (experiment := blocks.get("experiments", {}).get(name))
    }
    ran_at = {place for place, ran in has_outputs.items() if ran}
    if point not in ran_at and ran_at <= {mark.point for mark in marks}:
        return marks
    unplaced = {"", *has_outputs.keys() - ran_at}
    return [mark for mark in marks if mark.point == point or mark.point in unplaced]
