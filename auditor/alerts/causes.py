"""Words for what lay behind a step in a finding's history that no person took."""

from dataclasses import dataclass
from datetime import datetime

from auditor.core.assessment import Assessment
from auditor.core.prose import listed
from auditor.core.results.findings import Finding
from auditor.store.models import ConfigVersion

MOST_NAMED = 4


@dataclass(frozen=True)
class Causes:
    """What one run of a point's rules had before it."""

    assessment: Assessment
    version: ConfigVersion | None
    # None on the first run.
    last_run: datetime | None
    # Traces were purged or expired since then, or an import was removed or replaced.
    removed: bool
    withdrawn: bool

    @property
    def configuration(self) -> str:
        version = self.version
        return f"version {version.number} of the configuration, saved by {version.author}" if version else ""

    def behind(self, finding: Finding) -> str:
        """It says what came before the step, since several things may have changed at once."""
        parts = [self._components(finding)]
        if self.removed:
            parts.append("after traces were removed")
        if self.version:
            is_new = self.last_run is not None and self.version.created_at > self.last_run
            parts.append(f"{'after' if is_new else 'under'} {self.configuration}")
        return "; ".join(parts)

    def _components(self, finding: Finding) -> str:
        """With their models as they are now, where the finding is about models."""
        blocks, names = self.assessment.blocks, finding["components"]
        if "models" not in blocks or not finding["evidence"].get("paths"):
            return f"from a check of {listed(names, most=MOST_NAMED) or finding['point']}"
        models: dict[str, list[str]] = {name: [] for name in names}
        for seat in blocks["models"]["seats"]:
            if (own := models.get(seat["component"])) is not None:
                own += (f"ran on {route['name']}" for route in seat["observed"])
                seen = {route["key"] for route in seat["observed"]}
                own += (
                    f"{'falls back to' if route['fallback'] else 'is set to'} {route['name']}"
                    for route in seat["declared"]
                    if route["key"] not in seen
                )
        told = [
            f"{name} {listed(dict.fromkeys(own), most=MOST_NAMED) or 'is gone'}"
            for name, own in models.items()
        ]
        more = f", and {len(told) - MOST_NAMED} more" if len(told) > MOST_NAMED else ""
        return ", ".join(told[:MOST_NAMED]) + more or f"from a check of {finding['point']}"
