"""Who may do what. An owner is a superuser, and the other roles are groups.

An app gives its permissions to a role in `ready()`: `grant(Role.REVIEWER, "app.change_thing")`.
"""

from typing import Any

from django.contrib.auth.models import Group, Permission, User
from django.contrib.auth.signals import user_logged_in
from django.db import models, transaction
from django.dispatch import receiver


class Role(models.TextChoices):
    OWNER = "owner", "Owner"
    REVIEWER = "reviewer", "Reviewer"
    READ_ONLY = "read-only", "Read-only"


_granted: dict[Role, set[str]] = {Role.REVIEWER: set(), Role.READ_ONLY: set()}


def grant(role: Role, *permissions: str) -> None:
    """Give permissions to a role. Reviewers also get whatever read-only people do."""
    _granted[role].update(permissions)
    _granted[Role.REVIEWER].update(permissions)


def role_of(user: User) -> Role | None:
    if user.is_superuser:
        return Role.OWNER
    names = {group.name for group in user.groups.all()}
    return next((role for role in _granted if role in names), None)


@transaction.atomic
def set_role(user: User, role: Role) -> None:
    user.is_staff, user.is_superuser = True, role == Role.OWNER
    user.save(update_fields=["is_staff", "is_superuser"])
    user.groups.set([] if role == Role.OWNER else [_group(role)])


@receiver(user_logged_in)
def _refresh_group(user: User, **signal: Any) -> None:
    """Renew a role's permissions at login, as an upgrade can change them with no migration."""
    if (role := role_of(user)) and role != Role.OWNER:
        _group(role)


def _group(role: Role) -> Group:
    group, _ = Group.objects.get_or_create(name=role.value)
    rows = Permission.objects.values_list("pk", "content_type__app_label", "codename")
    group.permissions.set([pk for pk, app, name in rows if f"{app}.{name}" in _granted[role]])
    return group
