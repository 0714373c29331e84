"""The admin's look and its sidebar."""

from django.templatetags.static import static

from acquisition.sidebar import COLLECT
from loomcore.sidebar import model_entry, page_entry
from prediction.sidebar import PREDICT
from textmapping.sidebar import STORIES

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
    "Collect": COLLECT,
    "Align and map": [
        model_entry("Scenarios", "account_tree", "acquisition", "scenario", "/admin/scripts/"),
        *STORIES,
    ],
    "Predict": PREDICT,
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
    "DASHBOARD_CALLBACK": "scriptloom.admin.home.add_overview",
    "SIDEBAR": {
        "navigation": [{"title": title, "items": items} for title, items in SIDEBAR.items()]
    },
}
