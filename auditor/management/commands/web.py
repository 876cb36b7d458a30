import argparse
from typing import Any

from auditor.management import processes
from auditor.management.base import StoreCommand


class Command(StoreCommand):
    help = "Run the web server alone. Any number may run."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--workers", type=int, default=1, help="processes behind the port (default: 1)")

    def handle(self, *, host: str, port: int, workers: int, **_: Any) -> None:
        processes.admit_host(host)
        processes.become(processes.web(host, port, workers))
