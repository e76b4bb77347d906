"""Keyword arguments as the library's options. Their one description is in C++: see docs/configuration.md."""

import json
import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from . import _core

Configuration = str | Mapping[str, Any] | None
SHORT_NAMES = {
    "rtol": "iteration.relative_tolerance",
    "atol": "iteration.absolute_tolerance",
    "maxiter": "iteration.max_iterations",
}


def _flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        name = prefix + key if prefix else SHORT_NAMES.get(key, key)
        if isinstance(value, (bool, np.bool_)):
            yield name, "true" if value else "false"
        elif isinstance(value, (str, int, float, np.number)):
            yield name, str(value)
        elif value is None:
            if key not in SHORT_NAMES:
                yield name, "null"
        elif isinstance(value, Mapping):
            yield from _flatten(value, name + ".")
        elif isinstance(value, os.PathLike):
            yield name, os.fspath(value)
        else:
            raise TypeError(f"the option {name} cannot be of type {type(value).__name__}")


_parse = lru_cache(maxsize=64)(_core.options)
_DEFAULTS = _parse("{}", ())


def make_options(configuration: Configuration, settings: Mapping[str, Any]) -> _core.Options:
    """The settings take precedence over the configuration."""
    if configuration is None:
        return _parse("{}", tuple(_flatten(settings))) if settings else _DEFAULTS
    if isinstance(configuration, str):
        return _parse(configuration, tuple(_flatten(settings)))
    if not isinstance(configuration, Mapping):
        raise TypeError(f"options must be a dictionary or JSON text, not {type(configuration).__name__}")
    return _parse("{}", (*_flatten(configuration), *_flatten(settings)))


def default_options() -> dict[str, Any]:
    """Every option that a configuration may hold, with its default."""
    return json.loads(_DEFAULTS.to_json())
