"""A project's configuration, as numbered versions that are never changed."""

from collections.abc import Sequence
from functools import lru_cache

from django.db import transaction

from auditor.core.config import Config
from auditor.readers.config.combine import Part, combine, read_part
from auditor.readers.records import ConfigFile
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import ConfigVersion, Project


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
    """A file takes the place of the stored ones of its format, whatever they were called."""
    formats = {part.format for part in sent}
    return [*sent, *(part for part in stored if part.format not in formats)]


def store_config(project: Project, files: Sequence[ConfigFile], author: str) -> tuple[ConfigVersion, bool]:
    """The current version, and whether this call made it. Raises `UnreadableError` and stores nothing."""
    sent = [read_part(file) for file in files]
    parts_of(latest_version(project.id))  # Parsed now, so that the transaction stays short.
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(id=project.id)
        latest = latest_version(project.id)
        parts = sorted(replacing(parts_of(latest), sent), key=lambda part: (part.format, part.name))
        combine(parts)
        stored = [{"name": part.name, "format": part.format, "text": part.text} for part in parts]
        if latest and latest.files == stored:
            return latest, False
        enqueue([Job(project.id, Kind.PROJECT)])
        number = latest.number + 1 if latest else 1
        return project.config_versions.create(number=number, files=stored, author=author), True
