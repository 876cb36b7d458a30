"""Whatever happens to a project, and in whatever order, the server comes to say what the command says."""

import json
import random
from itertools import count, islice

import pytest
from django.utils import timezone
from msgspec.structs import replace

from auditor.core.clock import HOUR, SECOND
from auditor.core.document import audit
from auditor.core.results.citations import cited
from auditor.core.results.findings import Evidence
from auditor.readers.inferences import with_inferences
from auditor.readers.otlp.calls import MOST_REPORTS
from auditor.readers.otlp.derive import derive_all
from auditor.readers.otlp.records import evaluation_record
from auditor.readers.records import ConfigFile
from auditor.reports.formats.json import to_json
from auditor.store import segments
from auditor.store.configs import current_config, store_config
from auditor.store.events import all_events
from auditor.store.ingest import ingest
from auditor.store.jobs import Job, claim
from auditor.store.models import Pending, StoredEvent, StoredSegment, StoredSpan, Trace
from auditor.store.removal import purge_trace
from auditor.store.results import now, result_document
from auditor.tasks.jobs import HANDLERS
from tests.support.applications import call, runs
from tests.support.inputs import NOW, event, records, shared_pair
from tests.support.stored import configure, run_jobs, send, store_spans

POINTS = ("forge", "desk")
MODELS = ("gpt-4o", "gpt-4o", "claude-opus-4-5", "house-model")
CONFIGS = (
    "{}",
    "aliases: {house-model: gpt-4o}",
    "aliases: {house-model: claude-opus-4-5}\nrules: {shared-model: {severity: low}}",
    "points: {forge: {pass: [fail]}}",
    "points: {forge: {labels: majority}, desk: {labels: majority}}",
)


class Story:
    """Simulated happenings, drawn from a seed."""

    def __init__(self, project, seed):
        self.project, self.rng, self.start = project, random.Random(seed), now() - 10 * HOUR
        self.traces, self.held_back = ["t0"], []
        self.spans, self.spans_held_back, self.runs = [], [], count(1)

    def moment(self):
        # So few that many events share one.
        return self.start + self.rng.randrange(6) * SECOND

    def run(self, trace):
        choose = self.rng.choice
        # An item may be judged in several traces.
        place = {"point": choose(POINTS), "trace": trace, "item": choose([trace, "set-1", "set-2"])}
        arm = {"experiment": "tone", "arm": choose("ab"), "case": choose("xy"), "prompt_hash": choose("pq")}
        yield event("output", "writer", choose(MODELS), **place, **choose([arm, {}]))
        for _ in range(choose([1, 2, 3])):
            for judge in "first", "second":
                said = {"verdict": choose(["pass", "fail"]), "defects": [choose(["rude", "long"])]}
                yield event("verdict", judge, choose(MODELS), **place, **said)
            yield event("repair", "surgeon", choose(MODELS), **place)
        yield event("watchdog", "guard", choose(MODELS), action=choose(["renew", "cancel"]), **place)

    def store(self, events):
        assert not ingest(self.project, records(events, now())).rejected

    def batch(self):
        self.traces.append(f"t{len(self.traces)}")
        events = [one | {"time": self.moment()} for one in self.run(self.traces[-1])]
        self.rng.shuffle(events)
        self.held_back += events[:2]
        self.store(events[2:])

    def late_events(self):
        self.store(self.held_back)
        self.send_spans(self.spans_held_back)
        self.held_back, self.spans_held_back = [], []

    def application(self):
        """Runs whose judge has to be inferred, with some spans that come later."""
        spans = runs(islice(self.runs, self.rng.randint(2, 8)))
        self.traces.append(spans[0].trace)
        self.rng.shuffle(spans)
        self.spans_held_back += spans[:3]
        self.send_spans(spans[3:])

    def send_spans(self, spans):
        self.spans += spans
        store_spans(self.project, spans)

    def labels(self):
        choose, names = self.rng.choice, [*self.traces, "set-1", "set-2", f"t{len(self.traces)}"]
        item, time = choose(names), self.moment()
        for _ in range(choose([1, 2])):
            said = {
                "truth": choose(["pass", "fail", "pass", "fail", "stuck"]),
                "withdrawn": choose([None] * 5 + [True]),
                "by": choose([None, "ann", "bob", "cy"]),
            }
            rare = choose([{}] * 6 + [{"env": "staging"}, {"criterion": "first"}])
            self.store(
                [
                    {"kind": "label", "point": choose([None, None, *POINTS]), "item": item, "time": time}
                    | said
                    | rare
                ]
            )

    def canary(self):
        choose = self.rng.choice
        seen = {"arm": choose("ab"), "expected": choose([True, False]), "found": choose([True, False])}
        self.store([{"kind": "canary", "experiment": "tone", "time": self.moment()} | seen])

    def configuration(self):
        store_config(self.project, [ConfigFile("auditor.yaml", self.rng.choice(CONFIGS))], "test")

    def purge(self):
        purge_trace(self.project, trace := self.rng.choice(self.traces), "test")
        self.spans = [span for span in self.spans if span.trace != trace]

    def some_jobs(self):
        """Workers take them in no fixed order."""
        due = Pending.objects.filter(due_at__lte=timezone.now()).values_list(*Job._fields)
        jobs = sorted(set(due))
        for job in self.rng.sample(jobs, self.rng.randint(0, len(jobs))):
            HANDLERS[job[1]](self.project, claim(Job(*job)))

    def step(self):
        steps = [self.batch, self.labels] * 3 + [self.some_jobs, self.application] * 2
        self.rng.choice([*steps, self.late_events, self.canary, self.configuration, self.purge])()


def comparable(document):
    """Without what only the server remembers: states, and findings that stay while their rule cannot tell."""
    document = json.loads(to_json(document))
    document["findings"] = [
        {key: value for key, value in one.items() if key != "state"}
        for one in document["findings"]
        if not one["evidence"].get("status", "").startswith("cannot be checked now")
    ]
    return dict(leaves({key: document[key] for key in ("findings", "not_assessed", "points", "experiments")}))


def leaves(value, path=""):
    """By path, so that a failure names the figure."""
    if value and isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}/{key}")
    else:
        yield path, value


def assert_agreement(project, spans):
    assert_same_events(project, spans)
    events = list(all_events(project.id))
    config = current_config(project.id)
    command = with_inferences(audit(events, config, now()), derive_all(spans, config).readings)
    assert comparable(result_document(project)) == comparable(command)
    listed = set(Trace.objects.values_list("point", "name"))
    assert listed == {(one.point, one.trace) for one in events if one.kind != "label"}
    for finding in project.findings.all():
        traces, ids = cited(finding.data["evidence"], Evidence)
        assert traces <= {one.trace for one in events}
        assert ids <= {one.id for one in events}


@pytest.mark.parametrize("seed", [0, 1, 7])
def test_any_interleaving_leaves_the_server_equal_to_the_command(project, monkeypatch, seed):
    monkeypatch.setattr(segments, "SEGMENT_EVENTS", 4)
    story = Story(project, seed)
    story.batch()
    for _ in range(5):
        for _ in range(story.rng.randint(1, 8)):
            story.step()
        assert_agreement(project, story.spans)
    assert story.spans
    assert StoredSegment.objects.exists()


def test_a_resolved_finding_keeps_its_exposure_but_cites_no_purged_trace(project):
    send(project, shared_pair())
    send(project, [event("verdict", "examiner", "claude-opus-4-5", trace="r2", verdict="pass")] * 20)
    purge_trace(project, "r1", "test")
    run_jobs()
    exposure = project.findings.get().exposure
    assert (exposure["decisions"], exposure["traces"], exposure["events"]) == (1, [], [])


def test_a_finding_that_a_purge_resolves_keeps_its_figures_but_cites_nothing_that_went(project):
    send(project, [event("tool", "agent", None, trace="r1", tool="search", args="same", result="none")] * 8)
    before = project.findings.get().data["evidence"]
    assert before["traces"] == ["r1"]
    assert before["events"]
    purge_trace(project, "r1", "test")
    run_jobs()
    finding = project.findings.get()
    assert (finding.state, finding.data["evidence"]) == ("resolved", before | {"traces": [], "events": []})


def test_a_point_with_only_labels_is_listed_until_they_go(project):
    label = {"kind": "label", "point": "dsek", "item": "a", "truth": "pass"}
    assert send(project, [label])["points"] == {"dsek": {"assessed": []}}
    purge_trace(project, "a", "test")
    run_jobs()
    assert result_document(project)["points"] == {}


def evaluation(response):
    said = {"evaluation.name": "tone", "evaluation.score.label": "pass", "response.id": response}
    attributes = {f"gen_ai.{key}": value for key, value in said.items()}
    return evaluation_record("", "", NOW, attributes, {"service.name": "bot"}, 0)


def assert_same_events(project, spans):
    run_jobs()
    expected = derive_all(spans, current_config(project.id)).events
    derived = [one for one in all_events(project.id) if one.id.startswith("otel-")]
    assert {one.id: replace(one, received=0) for one in derived} == {
        one.id: replace(one, received=0) for one in expected
    }


@pytest.mark.parametrize("calls", [0, 1, 3, MOST_REPORTS + 2])
def test_an_evaluation_counts_once_however_many_calls_have_its_response_id(project, calls):
    spans = [call(trace, 1, "writer", "A reply.", "same") for trace in range(1, calls + 1)]
    spans.append(evaluation("same"))
    for arrived in range(1, len(spans) + 1):
        store_spans(project, [spans[-arrived]])
        assert_same_events(project, spans[-arrived:])
        assert sum(one.kind == "verdict" for one in all_events(project.id)) == 1


def test_an_evaluation_whose_call_never_came_is_derived_with_the_past_and_can_be_purged(project):
    store_spans(project, [evaluation("lost")])
    run_jobs()
    (verdict,) = all_events(project.id)
    StoredEvent.objects.all().delete()
    configure(project, "{}")
    assert [one.id for one in all_events(project.id)] == [verdict.id]
    purge_trace(project, verdict.trace, "test")
    assert_same_events(project, [])
    assert not StoredSpan.objects.exists()
