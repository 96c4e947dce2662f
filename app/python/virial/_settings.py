"""A run's live settings, which are the keys of a scene's event."""

import json
from typing import Any

from ._flags import as_toml


def parse_settings(text: str) -> dict[str, Any]:
    """What the native module writes is a line for each key, whose value is JSON too."""
    settings: dict[str, Any] = {"fields": []}
    table = settings
    for line in filter(None, text.splitlines()):
        if line == "[[field]]":
            settings["fields"].append(table := {})
        elif not line.startswith("["):
            key, _, value = line.partition(" = ")
            table[key] = json.loads(value)
    return settings


def setting_as_text(name: str, value: Any) -> str:
    key = "field" if name == "fields" else name
    return f"{key} = {as_toml(value)}"
