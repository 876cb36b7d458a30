from auditor.management.base import StandaloneCommand
from auditor.management.standalone import audit


class Command(StandaloneCommand):
    help = "Audit files, with no server or database."
    module = audit
