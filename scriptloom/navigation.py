"""The admin's look and its sidebar."""

from typing import Any

from django.templatetags.static import static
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


INDIGO = {
    "50": "#eef2ff",
    "100": "#e0e7ff",
    "200": "#c7d2fe",
    "300": "#a5b4fc",
    "400": "#818cf8",
    "500": "#6366f1",
    "600": "#4f46e5",
    "700": "#4338ca",
    "800": "#3730a3",
    "900": "#312e81",
    "950": "#1e1b4b",
}

SIDEBAR = {
    "": [page_entry("Overview", "home", "admin:index", "acquisition.view_scenario")],
    "Collect": [
        page_entry("Campaigns", "campaign", "campaigns", "acquisition.view_campaign"),
        model_entry("Sequences", "format_list_numbered", "acquisition", "sequence"),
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

ADMIN_LOOK = {
    "SITE_TITLE": "Scriptloom",
    "SITE_HEADER": "Scriptloom",
    "SITE_SYMBOL": "account_tree",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": lambda _: static("loomcore/icon.svg")}],
    "SHOW_HISTORY": False,
    "COLORS": {"primary": INDIGO},
    "STYLES": [lambda _: static("loomcore/admin.css")],
    "SCRIPTS": [lambda _: static("loomcore/forms.js")],
    "DASHBOARD_CALLBACK": "scriptloom.admin.home.add_overview",
    "SIDEBAR": {
        "navigation": [{"title": title, "items": items} for title, items in SIDEBAR.items()]
    },
}
