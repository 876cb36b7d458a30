import argparse
from typing import Any

from auditor.management import processes
from auditor.management.base import StoreCommand
from auditor.store.queues import QUEUES


class Command(StoreCommand):
    help = "Run a worker for one queue. Each queue needs at least one, and any number may run."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES)

    def handle(self, *, queue: str, **_: Any) -> None:
        processes.become(processes.worker(queue))
