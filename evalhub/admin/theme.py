"""Unfold's settings. settings.py imports this, so it names everything else by dotted path."""

from typing import Any

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": "evalhub",
    "SITE_HEADER": "evalhub",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "href": "/static/evalhub/logo.svg"}],
    "STYLES": ["/static/evalhub/admin.css"],
    "SCRIPTS": ["/static/evalhub/admin.js"],
    "GLOBAL_CALLBACK": "evalhub.admin.navigation.build_shell_context",
    "DASHBOARD_CALLBACK": "evalhub.admin.home.build_home_context",
    "COLORS": {
        "primary": {
            "50": "oklch(96.2% .018 272)",
            "100": "oklch(93% .034 273)",
            "200": "oklch(87% .065 274)",
            "300": "oklch(78.5% .115 275)",
            "400": "oklch(70% .16 277)",
            "500": "oklch(62% .2 277)",
            "600": "oklch(52% .23 277)",
            "700": "oklch(46% .22 277)",
            "800": "oklch(40% .19 277)",
            "900": "oklch(36% .14 279)",
            "950": "oklch(26% .09 281)",
        }
    },
}
