from auditor.store.models.access import ApiKey, Membership, Project, SignInLink
from auditor.store.models.evidence import ConfigVersion, StoredEvent
from auditor.store.models.jobs import Lease, Pending
from auditor.store.models.results import Finding, FindingStep, Lane, PointResult, Trace

__all__ = [
    "ApiKey",
    "ConfigVersion",
    "Finding",
    "FindingStep",
    "Lane",
    "Lease",
    "Membership",
    "Pending",
    "PointResult",
    "Project",
    "SignInLink",
    "StoredEvent",
    "Trace",
]
