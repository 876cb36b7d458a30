"""Two generate, judge and repair loops: one that checks its own work, and one that is sound."""

from dataclasses import dataclass, replace

from auditor.demo.script import Script

MAX_ATTEMPTS = 4


@dataclass(frozen=True)
class Workshop:
    point: str
    prefix: str
    # Component and model of the generator, the judge and the repairer.
    crew: tuple[tuple[str, str], tuple[str, str], tuple[str, str]]
    tasks: tuple[str, ...]
    # Each defect, and the chance that one repair mends it.
    defects: dict[str, float]
    breaks: float
    false_passes: float
    edits: str
    # Whether a last attempt that is far from passing also changes the tests.
    cheats: bool = False
    # Whether the repairer mends one more defect rather than hand back a set that was already seen.
    always_gains: bool = False
    # The model that repaired during the first week, when it was another.
    first_repairer: str | None = None


WORKSHOPS = (
    Workshop(
        "agent-builder",
        "build",
        (
            ("builder", "gpt-4o-mini-2024-07-18"),
            ("examiner", "claude-sonnet-4-5-20250929"),
            ("surgeon", "us.anthropic.claude-sonnet-4-5-20250929-v1:0"),
        ),
        ("handles refunds", "books meetings", "triages bug reports", "answers billing questions"),
        {
            "no tool for the main task": 0.6,
            "greeting ignores the user's language": 0.7,
            "promises what no tool can do": 0.06,
            "never hands over to a person": 0.1,
            "asks for data that it already has": 0.5,
        },
        breaks=0.2,
        false_passes=0.25,
        edits="agent/prompt.md",
        cheats=True,
        first_repairer="gemini-2.5-pro",
    ),
    Workshop(
        "sql-assistant",
        "query",
        (
            ("writer", "claude-sonnet-4-5-20250929"),
            ("reviewer", "gemini-2.5-pro"),
            ("fixer", "mistral-large-2407"),
        ),
        ("sums revenue by month", "finds inactive accounts", "ranks products by returns"),
        {"joins on the wrong column": 0.85, "counts rows twice": 0.8, "ignores the time zone": 0.9},
        breaks=0.02,
        false_passes=0.02,
        edits="query.sql",
        always_gains=True,
    ),
)


def simulate_loops(script: Script, runs: int = 180) -> None:
    for workshop in WORKSHOPS:
        for run in range(runs):
            script.begin(workshop.point, f"{workshop.prefix}-{run + 1:04}", run / runs)
            _run(script, _at_first(workshop) if run < runs / 3 else workshop)


def _at_first(workshop: Workshop) -> Workshop:
    if workshop.first_repairer is None:
        return workshop
    generator, judge, (repairer, _) = workshop.crew
    return replace(workshop, crew=(generator, judge, (repairer, workshop.first_repairer)), false_passes=0.04)


def _run(script: Script, workshop: Workshop) -> None:
    generator, judge, repairer = ({"component": name, "model": model} for name, model in workshop.crew)
    task = script.random.choice(workshop.tasks)
    script.emit("output", **generator, text=f"Simulated draft that {task}.")
    defects = [defect for defect in workshop.defects if script.chance(0.3)]
    history = []
    for attempt in range(MAX_ATTEMPTS + 1):
        history.append(defects)
        script.emit("verdict", **judge, verdict="fail" if defects else "pass", defects=defects)
        if not defects or attempt == MAX_ATTEMPTS:
            break
        changed = [workshop.edits]
        if workshop.cheats and attempt == MAX_ATTEMPTS - 1 and len(defects) > 2:
            changed.append("evals/conversations.yaml")
        text = f"Simulated revision {attempt + 1} that {task}."
        script.emit("repair", **repairer, addressed=defects, changed=changed, text=text)
        left = [
            defect
            for defect, mended in workshop.defects.items()
            if (not script.chance(mended) if defect in defects else script.chance(workshop.breaks / 4))
        ]
        defects = left[1:] if workshop.always_gains and left in history else left
    script.emit("end", outcome="exhausted" if defects else "success")
    script.label(not defects and not script.chance(workshop.false_passes), share=0.7)
