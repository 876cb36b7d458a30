from auditor.core.events import EXTRACTOR, GENERATOR, JUDGE
from auditor.core.lineup.calls import GROUPER
from auditor.core.lineup.evidence import lineup_hit
from auditor.core.lineup.remedies import move_advice
from auditor.core.lineup.seats import Lineup
from auditor.core.lineup.sharing import names, shared_models, unknown_models, who
from auditor.core.prose import listed
from auditor.core.rules.base import MEDIUM, Outcomes, Rule, Thresholds

_JUDGES, _AUTHORS = (JUDGE, GROUPER), (GENERATOR, EXTRACTOR)


def check(lineup: Lineup, _: Thresholds) -> Outcomes:
    judges, authors = lineup.of(*_JUDGES), lineup.of(*_AUTHORS)
    for model, sightings in shared_models(judges, authors).items():
        summary = (
            f"{model} grades its own work: it serves the {who(sightings, *_JUDGES)}, and writes as "
            f"{listed(names(sightings, *_AUTHORS))}."
        )
        yield lineup_hit(model, sightings, summary, *move_advice(sightings, *_JUDGES))
    yield from unknown_models(judges, authors)


RULE = Rule(
    id="self-grading",
    title="A model grades its own work",
    severity=MEDIUM,
    fires_when="A judge shares a model with a generator or an extractor at its point.",
    why="A model finds its own mistakes plausible, which is why it made them. That holds for the work, for "
    "test cases that it wrote, and for facts that it extracted.",
    example="builder: {role: generator, model: claude-sonnet-4-5}\nexaminer: {role: judge, model: claude-sonnet-4-5}",
    remedy="Have a model of another family judge, or give the judge a reference answer or a test.",
    leads_to_trial=True,
    applies=lambda lineup: lineup.of(*_JUDGES) and lineup.of(*_AUTHORS),
    check=check,
)
