"""A point's queues on the Label page, by name. To add one, list its function in `_SOURCES`."""

from collections.abc import Callable

from auditor.core.analysis import Analysis
from auditor.core.sampling import LabelQueue, random_items, random_runs
from auditor.core.second_labels import second_labels
from auditor.core.trials.items import disagreements

_SOURCES: list[Callable[[Analysis], dict[str, LabelQueue]]] = [
    random_items,
    disagreements,
    second_labels,
    random_runs,
]


def label_queues(analysis: Analysis) -> dict[str, LabelQueue]:
    return {name: queue for source in _SOURCES for name, queue in source(analysis).items()}
