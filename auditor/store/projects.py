"""Finds and creates projects, and says who may see them."""

from itertools import count

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from auditor.store.changes import Topic, note_change
from auditor.store.models import Membership, Project


def find_project(name: str) -> Project | None:
    return Project.objects.filter(name=name).first() or Project.objects.filter(slug=name).first()


def create_project(name: str, *, simulated: bool = False) -> Project:
    stem = slugify(name)[:100] or "project"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    slug = next(slug for slug in slugs if not Project.objects.filter(slug=slug).exists())
    return Project.objects.get_or_create(name=name, defaults={"slug": slug, "simulated": simulated})[0]


def visible_projects(user: User) -> QuerySet[Project]:
    return Project.objects.all() if user.is_superuser else Project.objects.filter(memberships__user=user)


def role_in(project: Project, user: User) -> int | None:
    if user.is_superuser:
        return Membership.Role.ADMIN
    return project.memberships.filter(user=user).values_list("role", flat=True).first()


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
