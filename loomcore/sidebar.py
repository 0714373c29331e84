"""Entries of the admin's sidebar. Each app lists its own, and settings may import them."""

from typing import Any

from django.urls import reverse_lazy

Entry = dict[str, Any]


def page_entry(title: str, icon: str, url_name: str, permission: str) -> Entry:
    """`icon` is the name of a Material Symbol."""
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(url_name),
        "permission": lambda request: request.user.has_perm(permission),
    }


def model_entry(title: str, icon: str, app: str, model: str, *other_paths: str) -> Entry:
    """It is also marked on the pages whose addresses start with one of `other_paths`."""
    entry = page_entry(title, icon, f"admin:{app}_{model}_changelist", f"{app}.view_{model}")
    paths = (f"/admin/{app}/{model}/", *other_paths)
    return entry | {"active": lambda request: request.path.startswith(paths)}
