from auditor.management.base import StandaloneCommand
from auditor.management.standalone import identify


class Command(StandaloneCommand):
    help = "Tell which model and family each name stands for."
    module = identify
