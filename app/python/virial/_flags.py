"""Keywords as the program's flags, so that both mean the same."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._quantities import numbers_in, unit_of

_SWITCHES_WITH_OPPOSITES = {"merging", "own-softening", "clock", "scale-bar", "axes"}


def _plain(value: Any) -> Any:
    if (unit := unit_of(value)) is not None:
        return f"{', '.join(map(str, np.ravel(numbers_in('an amount', value)).tolist()))} {unit}"
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    return os.fsdecode(value) if isinstance(value, os.PathLike) else value


def as_toml(value: Any) -> str:
    value = _plain(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_toml(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def words_for(keywords: Mapping[str, Any]) -> list[bytes]:
    words: list[str] = []
    for keyword, given in keywords.items():
        flag, value = keyword.replace("_", "-"), _plain(given)
        if value is None:
            continue
        if flag == "set":
            if not isinstance(value, Mapping):
                raise TypeError('set must be a dict, like {"orbit.pericentre": 20}')
            words += [f"--set={key}={as_toml(item)}" for key, item in value.items()]
        elif isinstance(value, bool):
            words += [f"--{flag}"] if value else [f"--no-{flag}"] if flag in _SWITCHES_WITH_OPPOSITES else []
        elif isinstance(value, (list, tuple)):
            words += ["--size=" + "x".join(map(str, value))] if flag == "size" else [f"--{flag}={x}" for x in value]
        else:
            words += [f"--{flag}={value}"] if value != "" else [f"--{flag}", ""]
    return [os.fsencode(word) for word in words]
