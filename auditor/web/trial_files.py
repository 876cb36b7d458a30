"""The file of items that a candidate is run on, and the same file when it comes back with verdicts."""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec

from auditor.core.analysis import Analysis
from auditor.core.columns.order import number_attempts
from auditor.core.columns.rows import Rows
from auditor.core.events import Event, Verdict, canonical_json, content_digest
from auditor.core.prose import listed
from auditor.core.sampling import Entry, entries_of
from auditor.core.trials.items import labelled_items
from auditor.core.vocabulary import is_missing
from auditor.readers.records import Accepted, Rejected, UnreadableError
from auditor.reports import spreadsheet
from auditor.store.again.comparison import Comparison
from auditor.store.again.held import Record
from auditor.store.events import trace_events
from auditor.store.imports import stage_import
from auditor.store.models import Import, Project
from auditor.web.blind import BlindItem, blind_view
from auditor.web.uploads import Upload

# Enough to decide nearly any trial, and few enough to fetch within a request.
MOST_ITEMS = 2000
# Spreadsheets rewrite names that look like numbers or dates, so a row is known by this.
KEY = "auditor_key"
_TEXTS = ("question", "context", "answer", "answer_a", "answer_b", "reference", "other_text")

ItemRow = dict[str, str | int | bool]


def _key(verdict: Verdict) -> str:
    return (
        "k" + hashlib.sha256(canonical_json([verdict.point, verdict.item, verdict.attempt])).hexdigest()[:16]
    )


def work_of(project: Project, point: str, entries: Iterable[Entry], most: int) -> Iterator[BlindItem]:
    """What a labeller would see of each: the work, and nothing that a judge or a person said of it."""
    traces: dict[str, dict[tuple[str, int | None], list[Event]]] = {}
    for trace, item, attempt in entries:
        if trace not in traces:
            number_attempts(events := trace_events(project.id, trace))
            traces[trace] = defaultdict(list)
            for event in events:
                if not (isinstance(event, Verdict) and event.advisory):
                    traces[trace][event.item, event.attempt].append(event)
        yield blind_view(traces[trace][item, attempt], point, (trace, item, attempt), most)


def _texts(work: BlindItem) -> dict[str, str]:
    found: dict[str, list[str]] = defaultdict(list, answer=list(work["texts"]), other_text=work["doubtful"])
    for part in work["parts"]:
        found[part.title.lower().replace(" ", "_")].append(part.text)
    return {name: "\n\n".join(one for one in found[name] if not one.startswith("sha256:")) for name in _TEXTS}


def item_rows(project: Project, analysis: Analysis, question: str) -> list[ItemRow]:
    """Without the labels and the live verdicts. Filled in, it is a table that `auditor audit` reads too."""
    items = labelled_items(analysis, question)[:MOST_ITEMS]
    keeps_text = project.text_policy == Project.TextPolicy.KEEP
    work = work_of(project, analysis.point, entries_of(items), sys.maxsize)
    texts = list(map(_texts, work)) if keeps_text else [{}] * len(items)
    given = [name for name in _TEXTS if any(one.get(name) for one in texts)]
    return [
        {
            "verdict": "",
            **{name: own[name] for name in given},
            **({"criterion": question} if question else {}),
            "judge": "candidate",
            "point": one.point,
            "trace": one.trace,
            "item": one.item,
            "attempt": one.attempt or 0,
            KEY: _key(one),
            "auditor_advisory": True,
        }
        for one, own in zip(items, texts, strict=True)
    ]


def as_csv(rows: list[ItemRow]) -> bytes:
    cells = ([("true" if cell is True else cell) for cell in row.values()] for row in rows)
    return (spreadsheet.header(list(rows[0])) + spreadsheet.lines(cells, multiline=True)).encode()


def as_json_lines(rows: list[ItemRow]) -> bytes:
    return msgspec.json.Encoder().encode_lines(rows)


@dataclass(frozen=True)
class Candidate:
    point: str
    name: str
    model: str = ""

    @property
    def import_name(self) -> str:
        return f"Trial of {self.name} at {self.point}"


def stage_trial(
    project: Project, analysis: Analysis, candidate: Candidate, upload: Upload, author: str
) -> Import:
    """Imports the file's verdicts as advisory, and nothing else in it. They replace an earlier upload's."""
    history = analysis.history
    taken = {
        one.component
        for one in history.with_advisory.forms
        if not (isinstance(one, Verdict) and one.advisory)
    }
    if candidate.name in taken | history.declared.components.keys():
        raise UnreadableError(
            f"“{candidate.name}” already acts at this point, so give the candidate another name"
        )
    records = [one for one in upload.records() if isinstance(one, Accepted | Rejected)]
    rows = [
        (one.line, one.event)
        for one in records
        if isinstance(one, Accepted) and isinstance(one.event, Verdict)
    ]
    if len(judges := {verdict.component for _, verdict in rows}) > 1:
        raise UnreadableError(
            f"the file holds several judges, {listed(sorted(judges))}; upload one at a time"
        )
    if all(is_missing(verdict) for _, verdict in rows):
        raise UnreadableError(
            "the file holds no verdict. Fill in its `verdict` column, such as with pass or fail"
        )
    placed = list(_placed(rows, _known(analysis, [verdict for _, verdict in rows]), candidate))
    if not any(isinstance(one, Accepted) for one in placed):
        raise UnreadableError("no row is about an item that was judged here. Fill in the file from this page")
    earlier = project.imports.filter(name=candidate.import_name).exclude(state=Import.State.REMOVING)
    rejected = [one for one in records if isinstance(one, Rejected)]
    compared = Comparison([*placed, *rejected], replaces=list(earlier.values_list("id", flat=True)))
    return stage_import(project, candidate.import_name, author, compared, upload.choices)


def _known(analysis: Analysis, given: list[Verdict]) -> dict[object, Verdict]:
    """Live verdicts by key, and by item and attempt for files that were made elsewhere."""
    history = analysis.history
    named: Rows[Verdict] = history.of(Verdict).with_name("item", {one.item for one in given})
    known: dict[object, Verdict] = {}
    for one in named.last_of_each_attempt():
        known[one.item, one.attempt] = known[one.item, None] = known[_key(one)] = one
    for question in history.truths_by_question:
        known |= {_key(one): one for one in labelled_items(analysis, question)[: 10 * MOST_ITEMS]}
    return known


def _placed(
    rows: list[tuple[int, Verdict]], known: dict[object, Verdict], candidate: Candidate
) -> Iterator[Record]:
    for line, given in rows:
        key = (given.attrs or {}).get(KEY)
        if (live := known.get(str(key) if key else (given.item, given.attempt))) is None:
            yield Rejected(line, KEY if key else "item", "no item that was judged here has this name")
            continue
        verdict = Verdict(
            advisory=True,
            component=candidate.name,
            model=candidate.model or given.model,
            received=given.received,
            error=given.error or ("left empty" if is_missing(given) else None),
            # Beside the live verdict, so that the trace reads in order and its times stay as they were.
            time=live.at,
            calls=0,
            **{name: getattr(live, name) for name in ("point", "trace", "item", "attempt", "seq")},
            **{name: getattr(given, name) for name in ("verdict", "score", "criterion", "defects", "text")},
        )
        verdict.id = f"trial-{content_digest(verdict).hex()}"
        yield Accepted(line, verdict)
