"""The people who can log in, and their roles."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminRadioSelectWidget

from loomcore.admin.pages import ListAdmin
from loomcore.services.roles import Role, role_of, set_role

admin.site.unregister([User, Group])

ROLES = {
    Role.OWNER: "Owner: everything, including users, campaigns, pay and approving scripts",
    Role.REVIEWER: "Reviewer: edits scripts and stories' mentions, and sees no contributors or pay",
    Role.READ_ONLY: "Read-only: sees scenarios, sequences, scripts, stories, jobs and releases",
}


def _role_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=list(ROLES.items()), initial=Role.REVIEWER, widget=UnfoldAdminRadioSelectWidget
    )


class NewPersonForm(UserCreationForm):
    role = _role_field()


class PersonForm(UserChangeForm):
    role = _role_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = role_of(self.instance)

    def clean(self) -> Any:
        data = super().clean()
        owners = User.objects.filter(is_superuser=True, is_active=True)
        stays_owner = data.get("role") == Role.OWNER and data.get("is_active")
        if not stays_owner and not owners.exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("This is the only owner. Make someone else an owner first.")
        return data


@admin.register(User)
class PeopleAdmin(UserAdmin[User], ListAdmin):  # type: ignore[misc]
    form = PersonForm
    add_form = NewPersonForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "role_name", "is_active", "last_login"]
    list_filter = ["is_active"]
    actions = None
    fieldsets = [(None, {"fields": ["username", "role", "email", "is_active", "password"]})]
    add_fieldsets = [(None, {"fields": ["username", "role", "password1", "password2"]})]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.prefetch_related("groups").order_by("username")

    @admin.display(description="Role")
    def role_name(self, user: User) -> str | None:
        role = role_of(user)
        return role.label if role else None

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.save()
        set_role(obj, Role(form.cleaned_data["role"]))

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Nobody deletes themselves, so an owner always remains."""
        return obj != request.user and super().has_delete_permission(request, obj)
