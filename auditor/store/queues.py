"""The queues' names. Celery needs them before Django has loaded any model."""

# Separate queues, so that a long analysis delays neither the shared-model rules nor an alert.
QUICK, SLOW, ALERTS = QUEUES = ("quick", "slow", "alerts")
