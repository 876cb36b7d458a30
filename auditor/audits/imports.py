"""The job of one import: store what was staged, or remove what was stored."""

from contextlib import suppress

from auditor.store.imports import RemovedError, store_in_place, store_next_chunk
from auditor.store.jobs import Claim
from auditor.store.models import Import, Project
from auditor.store.removal import remove_origin


def run_import(project: Project, claim: Claim) -> None:
    import_id = int(claim.job.subject)
    file = project.imports.filter(id=import_id)
    with suppress(RemovedError):
        store_in_place(project, import_id)
        while store_next_chunk(project, import_id):
            claim.renew()
    # A removal that is asked for after this line has a pending row of its own.
    is_removed = file.filter(state=Import.State.REMOVING).exists()
    if is_removed:
        remove_origin(project, import_id)
    with claim.finishing():
        if is_removed:
            file.delete()
        else:
            file.filter(state=Import.State.IMPORTING).update(state=Import.State.DONE)
