"""Finds and creates projects, and says who may see them."""

from itertools import count

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from auditor.store.changes import Topic, note_change
from auditor.store.models import Membership, Project


def every_project() -> QuerySet[Project]:
    return Project.objects.filter(is_deleted=False)


def find_project(name: str) -> Project | None:
    projects = every_project()
    return (
        projects.filter(name=name).first()
        or projects.filter(slug=name).first()
        or next((project for project in projects.order_by("-id") if name in project.former_names), None)
    )


def create_project(name: str, *, simulated: bool = False) -> Project:
    stem = slugify(name)[:100] or "project"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    slug = next(slug for slug in slugs if not Project.objects.filter(slug=slug).exists())
    return Project.objects.get_or_create(name=name, defaults={"slug": slug, "simulated": simulated})[0]


@transaction.atomic
def rename_project(project: Project, name: str, author: str) -> None:
    """The slug stays, and with it every address and every label of the metrics."""
    if name != project.name:
        note_change(project.id, Topic.SETTINGS, author, f"Renamed “{project.name}” to “{name}”.")
        project.former_names = sorted({*project.former_names, project.name} - {name})
        project.name = name
        project.save(update_fields=["name", "former_names"])


def visible_projects(user: User) -> QuerySet[Project]:
    return every_project() if user.is_superuser else every_project().filter(memberships__user=user)


def role_in(project: Project, user: User) -> int | None:
    if user.is_superuser:
        return Membership.Role.ADMIN
    return project.memberships.filter(user=user).values_list("role", flat=True).first()


def accounts_named(name: str) -> list[User]:
    """Case is ignored, unless the name is exact: an earlier release could store both `Vera` and `vera`."""
    if exact := list(User.objects.filter(username=name)):
        return exact
    # Not `iexact`, which knows only ASCII on SQLite.
    names = User.objects.values_list("username", flat=True)
    return list(User.objects.filter(username__in=[one for one in names if one.lower() == name.lower()]))


def may_see_link(admin: User, member: User) -> bool:
    """A link opens all of an account's projects, so it must give whoever sees it nothing new."""
    if admin.is_superuser:
        return True
    own = admin.memberships.filter(role=Membership.Role.ADMIN).values("project")
    return not member.is_superuser and not member.memberships.exclude(project__in=own).exists()


@transaction.atomic
def add_member(project: Project, username: str, role: int, author: str) -> tuple[User, bool]:
    """Sets the role, and says whether the account had to be created. A new one has no password."""
    user, is_new = User.objects.get_or_create(username=username, defaults={"password": make_password(None)})
    before = project.memberships.filter(user=user).values_list("role", flat=True).first()
    project.memberships.update_or_create(user=user, defaults={"role": role})
    if before is None:
        summary = f"{'Invited' if is_new else 'Added'} {user} as {_role_name(role)}."
    else:
        summary = f"Changed {user} from {_role_name(before)} to {_role_name(role)}."
    if before != role:
        note_change(project.id, Topic.MEMBERS, author, summary)
    return user, is_new


@transaction.atomic
def end_membership(member: Membership, author: str) -> None:
    if member.delete()[0]:
        summary = f"Removed {member.user}, who was {_role_name(member.role)}."
        note_change(member.project_id, Topic.MEMBERS, author, summary)


def _role_name(role: int) -> str:
    return Membership.Role(role).label.lower()
