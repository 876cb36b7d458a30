"""Measures every speed and memory target, and prints Markdown tables. `make bench` sets up and runs it."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from benchmarks import derivation, fairness, ingest, keeping_up, peer, scale
from benchmarks.results import HEADER, Result
from benchmarks.running import DATABASES

PARTS = ("peer", "ingest", "derivation", "keeping-up", "fairness", "scale")
# It runs only when it is asked for.
GROWTH = "growth"


def _table(title: str, results: Iterable[Result]) -> None:
    print(f"\n### {title}\n\n{HEADER}", flush=True)
    for result in results:
        print(result.row(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--only", choices=(*PARTS, GROWTH), action="append", help="default: every part")
    parser.add_argument("--database", choices=DATABASES, action="append", help="default: both")
    parser.add_argument("--events", type=int, default=1_000_000, help="the size of the large project")
    parser.add_argument("--mlflow", type=Path, default=Path(".venv/mlflow/bin/mlflow"), help="its program")
    options = parser.parse_args()
    parts = options.only or PARTS
    if "peer" in parts:
        if not options.mlflow.exists():
            parser.error(f"there is no {options.mlflow}; `make bench` installs it")
        _table("Beside MLflow", peer.measure(options.mlflow.absolute()))
    for database in options.database or DATABASES:
        if "ingest" in parts:
            _table(f"Ingest on {database}", ingest.measure(database))
        if "derivation" in parts:
            _table(f"Derivation on {database}", derivation.measure(database))
        if "keeping-up" in parts:
            _table(f"{keeping_up.EVENTS:,} events at one point on {database}", keeping_up.measure(database))
        if "fairness" in parts:
            _table(f"Beside a project in trouble on {database}", fairness.measure(database))
        if "scale" in parts:
            _table(f"{options.events:,} events on {database}", scale.measure(database, options.events))
        if GROWTH in parts:
            _table(
                f"Growth to {options.events:,} events on {database}", scale.growth(database, options.events)
            )


main()
