"""The queues' names. Celery needs them before Django has loaded any model."""

# Separate queues, so that a long analysis delays neither the shared-model rules nor an alert.
QUICK, SLOW, ALERTS = QUEUES = ("quick", "slow", "alerts")
# Jobs wait in lines: one for each queue, and one for those that the `slow` worker runs in its second process.
LARGE = "large"
LINES = (*QUEUES, LARGE)


def queue_of(line: str) -> str:
    return SLOW if line == LARGE else line
