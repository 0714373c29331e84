"""The admin's sidebar."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse_lazy

Entry = dict[str, Any]


def page_entry(title: str, icon: str, url_name: str, permission: str) -> Entry:
    """Make the entry of a page of our own. `icon` is the name of a Material Symbol."""
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(url_name),
        "permission": lambda request: request.user.has_perm(permission),
    }


def model_entry(title: str, icon: str, app: str, model: str, *other_paths: str) -> Entry:
    """Make the entry of a model's list, which is also marked on pages under `other_paths`."""
    entry = page_entry(title, icon, f"admin:{app}_{model}_changelist", f"{app}.view_{model}")
    paths = (f"/admin/{app}/{model}/", *other_paths)
    return entry | {"active": lambda request: request.path.startswith(paths)}


SIDEBAR = {
    "": [page_entry("Overview", "home", "admin:index", "acquisition.view_scenario")],
    "Collect": [
        page_entry("Campaigns", "campaign", "campaigns", "acquisition.view_campaign"),
        model_entry("Sequences", "format_list_numbered", "acquisition", "sequence"),
        page_entry("Variables", "groups", "variables", "acquisition.change_sequence"),
    ],
    "Align and map": [
        model_entry("Scenarios", "account_tree", "acquisition", "scenario", "/admin/scripts/"),
        model_entry("Stories", "auto_stories", "acquisition", "story", "/admin/stories/"),
    ],
    "Predict": [
        page_entry("Predict", "online_prediction", "predict", "prediction.view_trainedpredictor"),
        page_entry("Models", "model_training", "predictors", "prediction.view_trainedpredictor"),
        page_entry("Drafts", "edit_note", "drafts", "prediction.view_storeddraft"),
    ],
    "Files": [
        page_entry("Import", "upload", "import", "acquisition.add_sequence"),
        page_entry("Export", "download", "export", "acquisition.view_sequence"),
        page_entry("Releases", "inventory_2", "releases", "scriptloom.view_release"),
    ],
    "Project": [
        model_entry("Jobs", "manufacturing", "loomcore", "job"),
        page_entry("API", "key", "tokens", "scriptloom.add_apitoken"),
        model_entry("Users", "group", "auth", "user"),
    ],
}


def sidebar(request: HttpRequest) -> list[Entry]:
    return [{"title": title, "items": items} for title, items in SIDEBAR.items()]
