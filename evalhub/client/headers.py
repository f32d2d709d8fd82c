"""Changes single headers of a webhook, although the API replaces the whole set."""

from collections.abc import Mapping

from evalhub.client.errors import ClientError


def merge_headers(stored: Mapping[str, str], changes: Mapping[str, str | None]) -> dict[str, str]:
    """`stored` has masked values, which the API keeps. None removes a header. Names ignore case."""
    stored_names, changed_names = set(map(str.lower, stored)), set(map(str.lower, changes))
    for name, value in changes.items():
        if value is None and name.lower() not in stored_names:
            raise ClientError(f"There is no header {name} to remove.")
    kept = {name: value for name, value in stored.items() if name.lower() not in changed_names}
    return kept | {name: value for name, value in changes.items() if value is not None}
