from auditor.core.config import Config, Waiver
from auditor.store.models import Finding


def waivers_of(finding: Finding, config: Config) -> list[Waiver]:
    """The configuration's waivers, and the one that a person gave this finding in the browser."""
    own = finding.waiver
    if own is None:
        return list(config.waivers)
    reviewed = tuple(own["components"]), tuple(own["models"])
    return [
        *config.waivers,
        Waiver(own["rule"], finding.point, own["reason"], own["until"], *reviewed, own["author"]),
    ]
