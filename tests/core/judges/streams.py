"""Simulated verdicts of each kind, sick or healthy."""

from random import Random

from tests.support.inputs import event

PEERS = {"mine": "gpt-4o", "peer": "claude-sonnet-4-5", "other": "gemini-2.5-pro"}


def gates(sick, items=300, model="gpt-4o", **fields):
    random = Random(1)
    for item in range(items):
        chance = 1 if sick and item % 5 == 0 else 0.3
        for _ in range(8):
            passes = random.random() < chance
            yield event(
                "verdict", "j", model, trace=f"{model}{item}", verdict=passes, **{"truth": False} | fields
            )


def repeats(sick, items=100, model="gpt-4o"):
    for item in range(items):
        for turn in range(2):
            passes = not (sick and turn and item % 2)
            yield event(
                "verdict", "j", model, trace=f"{model}{item}-{turn}", verdict=passes, input_hash=f"h{item}"
            )


def authored(sick, items=300, judges=PEERS):
    random = Random(1)
    for item in range(items):
        author = ("openai/gpt-4o-2024-08-06", "mistral-large-2407")[item % 2]
        yield event("output", "writer", author, trace=f"t{item}")
        for name, model in judges.items():
            chance = 0.8 if sick and model == "gpt-4o" and not item % 2 else 0.3
            yield event(
                "verdict", name, model, trace=f"t{item}", verdict=random.random() < chance, truth=False
            )


def scored(sick, items=60):
    random = Random(1)
    for item in range(items):
        for name in "abcde":
            scores = {one: random.gauss(9 if sick and name == "e" else 5, 0.5) for one in "xy"}
            yield event("verdict", name, trace=f"t{item}", task=f"k{item // 2}", scores=scores)


def confident(sick, items=200, model="gpt-4o"):
    for item in range(items):
        for name in "ab":
            fields = {"verdict": item % 4 > 0, "truth": True, "confidence": 0.99 if sick else 0.75}
            yield event("verdict", name, model, trace=f"{model}{item}", **fields)


def hashed(sick, items=3, prefix="t", **fields):
    for item in range(items):
        for name in "ab":
            seen = f"{item}{name if sick and item else ''}"
            yield event("verdict", name, trace=f"{prefix}{item}", verdict=True, input_hash=seen, **fields)
