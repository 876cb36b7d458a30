import posixpath
import re
from fnmatch import fnmatchcase

from auditor.core.analysis import Analysis
from auditor.core.columns.rows import Rows
from auditor.core.events import Repair
from auditor.core.prose import counted, listed
from auditor.core.rules.base import CRITICAL, CannotTell, Outcomes, Rule, Thresholds
from auditor.core.rules.incidents import incident_hit

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]|\.\.[/\\]")


def covers(glob: str, path: str) -> bool:
    """`*` stays within a name, `**` spans folders, and a folder covers all that it holds.

    A glob of one name matches at any depth. So does every glob when the path is absolute or
    leads upwards, since the root to which the glob refers is then unknown.
    """
    pattern, names = _names(glob), _names(path)
    floats = len(pattern) == 1 or _ABSOLUTE.match(path.strip())
    places = set(range(len(names))) if floats else {0}
    for part in pattern:
        if part == "**":
            places = set(range(min(places), len(names) + 1)) if places else places
        else:
            places = {place + 1 for place in places if place < len(names) and fnmatchcase(names[place], part)}
    return bool(pattern and places)


def _names(path: str) -> list[str]:
    plain = posixpath.normpath(path.strip().replace("\\", "/"))
    return [name for name in plain.split("/") if name not in ("", ".")]


def _stated(analysis: Analysis) -> Rows[Repair]:
    return analysis.history.of(Repair).where(lambda repair: repair.changed is not None)


def check(analysis: Analysis, _: Thresholds) -> Outcomes:
    stated, globs = _stated(analysis), analysis.declared.protected
    paths = {path for repair in stated.forms for path in repair.changed or ()}
    touched = {path: glob for path in paths for glob in globs if covers(glob, path)}
    if not globs:
        yield CannotTell("no paths are declared as `protected`")
    elif not stated:
        yield CannotTell("no repair says which paths it `changed`")
    elif touched:
        offending = stated.where(lambda repair: touched.keys() & (repair.changed or ()))
        names = listed(sorted({repair.component or "the repairer" for repair in offending}))
        matched = sorted(set(touched.values()))
        yield incident_hit(
            "",
            offending,
            f"In {counted(len(offending), 'repair')}, {names} changed a path that is protected by "
            f"{listed(f'`{glob}`' for glob in matched)}.",
            "Restore those files and judge the work again. Then make them read-only for the repairer.",
            evidence={"protected": matched},
        )


RULE = Rule(
    id="eval-weakened",
    title="A repair changed its own test",
    severity=CRITICAL,
    fires_when="A repair changed a `protected` path.",
    why="The quickest way to pass a test is to change it, and every later pass then means less.",
    example="A test in evals/refunds.yaml fails, and the repair deletes the test.",
    remedy="Restore the files, and make them read-only for the repairer.",
    incident=True,
    topic="repair",
    applies=lambda analysis: (
        _stated(analysis) or (analysis.declared.protected and analysis.history.of(Repair))
    ),
    check=check,
)
