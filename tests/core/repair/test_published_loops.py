import msgspec

from auditor.core.config import Config
from auditor.core.events import AnyEvent
from auditor.core.history import History
from auditor.core.repair.block import repair_block
from auditor.core.repair.loops import find_loops
from tests.shared_data import public_data


def test_aider_transcripts_fall_into_the_known_classes():
    events = msgspec.json.Decoder(AnyEvent).decode_lines(public_data("aider/events.jsonl").read_bytes())
    for place, event in enumerate(events):
        event.item, event.received = event.trace, place
    history = History("aider", events, Config(), 0, all_ended=True)

    block = repair_block(history, find_loops(history))

    assert block["loops"] == block["ended"] == 587
    assert block["classes"] == {
        "converged": 61,
        "open": 0,
        "stalled": 316,
        "oscillating": 70,
        "regressing": 37,
        "exhausted": 36,
        "unknown": 67,
    }
    assert block["not_converged"]["value"] == 526 / 587
    assert sum(step["converged"] for step in block["curve"]) == 61
    assert block["unreadable_verdicts"] == 0
