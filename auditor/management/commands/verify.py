from auditor.management.base import StandaloneCommand
from auditor.management.standalone import verify


class Command(StandaloneCommand):
    help = "Check that a report is as it was written."
    module = verify
