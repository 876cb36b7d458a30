"""Sends the simulated platform's configuration, events and spans through the real ingest path."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from auditor.core.clock import from_datetime
from auditor.demo.drifting import simulate_drifting
from auditor.demo.experiments import simulate_experiments
from auditor.demo.gates import simulate_gates
from auditor.demo.listings import simulate_listings
from auditor.demo.loops import simulate_loops
from auditor.demo.memory import simulate_memory
from auditor.demo.panels import simulate_panels
from auditor.demo.rankings import simulate_rankings
from auditor.demo.script import Script
from auditor.demo.trials import simulate_trial
from auditor.demo.watchdogs import simulate_watchdogs
from auditor.readers.ids import fresh_ids
from auditor.readers.jsonl import read_json_events
from auditor.readers.otlp.decode import decode_request
from auditor.readers.parsing import parse_rows
from auditor.readers.records import AcceptedSpan, ConfigFile, Rejected
from auditor.store.configs import latest_version, store_config
from auditor.store.events import count_events
from auditor.store.ingest import ingest
from auditor.store.models import Project
from auditor.store.projects import create_project, every_project
from auditor.store.results import now

NAME = "Demo (simulated)"
SEED = 7
CONFIG = Path(__file__).with_name("platform.yaml")


def simulate(end: int) -> list[dict[str, Any]]:
    script = Script(SEED, end)
    for part in (
        simulate_loops,
        simulate_panels,
        simulate_gates,
        simulate_rankings,
        simulate_experiments,
        simulate_watchdogs,
        simulate_memory,
        simulate_drifting,
        simulate_trial,
    ):
        part(script)
    return script.events


def simulate_spans(end: int) -> Iterator[AcceptedSpan | Rejected]:
    return decode_request(msgspec.json.encode(simulate_listings(Script(SEED, end))), "traces", True, end)


def fill_demo() -> Project:
    """Adds only what is missing, so a restart keeps whatever the user changed."""
    project = every_project().filter(simulated=True).first() or create_project(NAME, simulated=True)
    if latest_version(project.id) is None:
        store_config(project, [ConfigFile(CONFIG.name, CONFIG.read_text(encoding="utf-8"))], "simulator")
    if not count_events(project.id):
        end = from_datetime(project.created_at)
        body = msgspec.json.Encoder().encode_lines(simulate(end))
        events = parse_rows(read_json_events(io.BytesIO(body)), new_id=fresh_ids(), received=now())
        ingest(project, [*events, *simulate_spans(end)])
    return project
