from auditor.store.models.access import ApiKey, Membership, Project, SignInAttempt, SignInLink, SsoIdentity
from auditor.store.models.alerts import Alert, Channel, Delivery
from auditor.store.models.evidence import ConfigVersion, Purge, StoredEvent
from auditor.store.models.experiments import Invalidation
from auditor.store.models.imports import Import, ImportChunk
from auditor.store.models.jobs import Heartbeat, Lease, Pending, WakeUp
from auditor.store.models.names import KnownPoint, Refusal
from auditor.store.models.reports import Report, ReportFile, WeeklyMail
from auditor.store.models.results import (
    Exploration,
    Finding,
    FindingStep,
    Lane,
    PointResult,
    SearchText,
    StoredSegment,
    TagSet,
    Trace,
)
from auditor.store.models.spans import ComponentRole, StoredSample, StoredSpan
from auditor.store.models.upkeep import Change, Retention

__all__ = [
    "Alert",
    "ApiKey",
    "Change",
    "Channel",
    "ComponentRole",
    "ConfigVersion",
    "Delivery",
    "Exploration",
    "Finding",
    "FindingStep",
    "Heartbeat",
    "Import",
    "ImportChunk",
    "Invalidation",
    "KnownPoint",
    "Lane",
    "Lease",
    "Membership",
    "Pending",
    "PointResult",
    "Project",
    "Purge",
    "Refusal",
    "Report",
    "ReportFile",
    "Retention",
    "SearchText",
    "SignInAttempt",
    "SignInLink",
    "SsoIdentity",
    "StoredEvent",
    "StoredSample",
    "StoredSegment",
    "StoredSpan",
    "TagSet",
    "Trace",
    "WakeUp",
    "WeeklyMail",
]
