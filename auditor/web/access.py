"""The one gate between a request and a project's data."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase

from auditor.store.freshness import Freshness, freshness
from auditor.store.models import Membership, Project
from auditor.store.projects import every_project, role_in

VIEWER, EDITOR, ADMIN = Membership.Role.VIEWER, Membership.Role.EDITOR, Membership.Role.ADMIN
View = Callable[..., HttpResponseBase]


class ProjectRequest(HttpRequest):
    user: User
    project: Project
    may_edit: bool
    may_administer: bool
    freshness: Freshness


def project_page(read: Membership.Role = VIEWER, write: Membership.Role = EDITOR) -> Callable[[View], View]:
    """`read` is the role that GET needs, and `write` the role that every other method needs."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: ProjectRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            project = every_project().filter(slug=slug).first()
            role = role_in(project, request.user) if project else None
            if project is None or role is None:
                raise Http404  # Outsiders are not told that it exists.
            needed = read if request.method in ("GET", "HEAD") else max(read, write)
            if role < needed:
                raise PermissionDenied(f"This needs the {needed.label.lower()} role in {project.name}.")
            request.project, request.may_edit, request.may_administer = project, role >= EDITOR, role >= ADMIN
            # Taken before the page reads any result, so that a result saved meanwhile refreshes it.
            request.freshness = freshness(project)
            return view(request, **arguments)

        return guarded

    return decorate
