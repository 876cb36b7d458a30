"""A project's configuration, as numbered versions that are never changed."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache, partial

from django.db import transaction
from django.utils import timezone

from auditor.core.config import Config
from auditor.readers.config.combine import Part, combine, linked_by_include, read_part
from auditor.readers.records import ConfigFile, UnreadableError
from auditor.store.changes import Topic, note_change, waiver_terms
from auditor.store.jobs import Job, Kind, enqueue, resume_stopped
from auditor.store.models import ConfigVersion, Project
from auditor.store.spans import derive_everything_later

# Each of these files is a decision point of its own, so a project can have several.
_ONE_POINT_A_FILE = "promptfoo"


def latest_version(project_id: int) -> ConfigVersion | None:
    return ConfigVersion.objects.filter(project_id=project_id).first()


@lru_cache(maxsize=32)
def _read_stored(name: str, text: str) -> Part:
    return read_part(ConfigFile(name, text))


def parts_of(version: ConfigVersion | None) -> list[Part]:
    return [_read_stored(file["name"], file["text"]) for file in version.files] if version else []


def config_of(version: ConfigVersion | None) -> Config:
    return combine(parts_of(version))


def current_config(project_id: int) -> Config:
    return config_of(latest_version(project_id))


def replacing(stored: Sequence[Part], sent: Sequence[Part]) -> list[Part]:
    """A file takes the place of the stored ones of its name, and of its format unless `include` links them."""
    formats, names = {part.format for part in sent} - {_ONE_POINT_A_FILE}, {part.name for part in sent}
    linked = linked_by_include(stored, sent)
    kept = (part for part in stored if part.format not in formats or part.name in linked)
    return [*sent, *(part for part in kept if part.name not in names)]


class OutdatedError(UnreadableError):
    """Someone else has stored a version since the one that was edited."""


def store_parts(
    project: Project,
    parts: Sequence[Part],
    author: str,
    base: ConfigVersion | None,
    at: datetime | None = None,
) -> tuple[ConfigVersion, bool]:
    """The current version, and whether this call made it. Raises `UnreadableError` and stores nothing."""
    parts = sorted(parts, key=lambda part: (part.format, part.name))
    config = combine(parts)
    files = [{"name": part.name, "format": part.format, "text": part.text} for part in parts]
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(id=project.id)
        if latest_version(project.id) != base:
            raise OutdatedError("someone else has changed the configuration meanwhile")
        if base and base.files == files:
            return base, False
        enqueue([Job(project.id, Kind.PROJECT)])
        resume_stopped(project.id)  # It may mend what stopped them.
        derive_everything_later(project.id)  # It may change roles.
        number, at = base.number + 1 if base else 1, at or timezone.now()
        version = project.config_versions.create(number=number, files=files, author=author, created_at=at)
        _note(version, config, base)
        return version, True


def _waivers(config: Config) -> set[str]:
    return {waiver_terms(one.rule, one.point, one.reason, one.until) for one in config.waivers}


def _note(version: ConfigVersion, config: Config, base: ConfigVersion | None) -> None:
    note = partial(note_change, version.project_id, author=version.author)
    names = ", ".join(file["name"] for file in version.files) or "no files"
    note(Topic.CONFIGURATION, summary=f"Stored {version}: {names}.")
    before, after = _waivers(config_of(base)), _waivers(config)
    for terms in sorted(before - after):
        note(Topic.WAIVERS, summary=f"In {version} of the configuration, ended the waiver of {terms}")
    for terms in sorted(after - before):
        note(Topic.WAIVERS, summary=f"In {version} of the configuration, waived {terms}")


def store_config(
    project: Project, files: Sequence[ConfigFile], author: str, at: datetime | None = None
) -> tuple[ConfigVersion, bool]:
    """Stores files beside the stored ones that they do not replace."""
    sent = [read_part(file) for file in files]
    while True:
        base = latest_version(project.id)
        try:
            return store_parts(project, replacing(parts_of(base), sent), author, base, at)
        except OutdatedError:
            continue
