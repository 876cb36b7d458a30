"""promptfoo's results as CSV, which keep one outcome for all the assertions of a test."""

import re
from collections.abc import Iterator

from auditor.readers.config.foreign import why_opaque
from auditor.readers.records import Rejected
from auditor.readers.results.cases import Case, Grade, passed, read_cases
from auditor.readers.results.members import Json, as_name, as_number, cells_of, digest, is_remapped, names_of
from auditor.readers.results.promptfoo import AS_CSV, GRADER_FAILED, TOOL, TWICE, outcome_of
from auditor.readers.source import Record, Source, Start
from auditor.readers.text import decode

_OUTPUT = re.compile(r"\[([^\]\n]+)\] ")
# Older versions write the outcome and the score before the answer, and its reason after it.
_OLD_CELL = re.compile(r"\[(PASS|FAIL|ERROR)\] ?(?:\(([\d.]+)[^)\n]*\) ?)?")
_OLD_REASON = re.compile(r"\n *(?:Pass|Fail) Reason: ")
# A test's variables come before its outcomes, and may be whole documents.
_FIRST_ROW_BYTES = 2**21
_SECRET = re.compile(r"(?i)key|token|secret|password|authorization")
_LIMITS = (
    "The CSV holds one outcome for all of a test's assertions and names no grader, so use the JSON "
    f"(promptfoo eval -o results.json) instead. {TWICE}"
)


def handles(start: Start) -> bool:
    if is_remapped(start) or start.first or "] " not in start.text:
        return False
    headers = names_of(start)
    if not any(map(_OUTPUT.match, headers)):
        return False
    return "Grader Reason" in headers or bool(_OLD_CELL.search(decode(start.peek(_FIRST_ROW_BYTES))))


def read(source: Source) -> Iterator[Record]:
    header, body = cells_of(source)
    names, rows = header.cells, list(body)
    starts = [place for place, name in enumerate(names) if _OUTPUT.match(name)]
    run = digest([names, [row.cells for row in rows if not isinstance(row, Rejected)]])
    found: list[Case | Rejected] = []
    results = []
    for row in rows:
        if isinstance(row, Rejected):
            found.append(row)
        elif len(row.cells) == len(names):
            variables = zip(names[: starts[0]], row.cells, strict=False)
            question = "\n".join(f"{name}: {cell}" for name, cell in variables if not _SECRET.search(name))
            for first, end in zip(starts, [*starts[1:], len(names)], strict=True):
                cells = _cells(names[first:end], row.cells[first:end])
                if (status := cells.get("Status", "").upper()) not in ("PASS", "FAIL", "ERROR", ""):
                    found.append(Rejected(row.line, "Status", "expected PASS, FAIL or ERROR"))
                elif status:
                    texts = {"question": question, "answer": cells["answer"]}
                    item = f"{run}/{len(found) + 1}"
                    found.append(Case(row.line, item, texts, _grades(cells), _author(names[first])))
                    results.append((cells["answer"], status == "PASS"))
        elif any(row.cells):
            found.append(Rejected(row.line, None, f"{len(row.cells)} cells under {len(names)} headers"))
    return read_cases(source, found, TOOL, _LIMITS, outcome=outcome_of(results), detail=AS_CSV)


def _cells(names: list[str], cells: list[str]) -> dict[str, str]:
    found = dict(zip(names[1:], cells[1:], strict=True)) | {"answer": cells[0]}
    if "Status" in found or not (old := _OLD_CELL.match(cells[0])):
        return found
    answer, *reason = _OLD_REASON.split(cells[0][old.end() :], maxsplit=1)
    said = {"Status": old[1], "Score": old[2] or "", "Grader Reason": "".join(reason)}
    return said | found | {"answer": answer.strip()}


def _grades(cells: dict[str, str]) -> list[Grade]:
    status, reason = cells["Status"].upper(), cells.get("Grader Reason", "")
    if status not in ("PASS", "FAIL") or reason == "No assertions":
        return []
    said = {"verdict": passed(status == "PASS"), "score": as_number(cells.get("Score")), "text": reason}
    fields = {"error": reason} if GRADER_FAILED.match(reason) else said
    return [Grade("assertions", None, fields, is_criterion=False)]


def _author(header: str) -> Json:
    """The header has the provider's label where it has one, and only an id names a model."""
    name = as_name(header[1:].partition("]")[0])
    if why_opaque(name):
        return {"component": "provider"}
    return {"component": name, "model": name if ":" in name and " " not in name else None}
