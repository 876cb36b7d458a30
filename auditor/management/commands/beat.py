from typing import Any

from auditor.management import processes
from auditor.management.base import StoreCommand


class Command(StoreCommand):
    help = "Run the scheduler, which wakes the jobs that are due. One is enough."

    def handle(self, **_: Any) -> None:
        processes.become(processes.beat())
