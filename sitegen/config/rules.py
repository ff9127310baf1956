"""The settings that a submission is held to, and may not change. A site publishes them."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from sitegen.config.convert import convert
from sitegen.config.settings import FIGURE_SETTINGS, Config

RULES_KEY = "sitegen.rules"  # in the metadata of a site's verdicts

_OF_THE_REPORT = (
    *FIGURE_SETTINGS,
    *("pass_threshold", "finished_reasons", "count_as_unfinished", "repeats", "currency", "min_attempts"),
    *("suspect_rules_off", "publish_text", "publish_columns"),
)
_OF_A_FAMILY = ("publish_text", "suspect_rules_off")
_OF_A_MODEL = ("aliases", "released", "input_price", "output_price")


def rules_of(config: Config) -> dict[str, Any]:
    """As in sitegen.toml, but [import] is a hash, since it can hold paths."""

    def stated(facts: object, keys: tuple[str, ...]) -> dict[str, Any]:
        values = {key: value for key in keys if (value := getattr(facts, key)) is not None}
        return {key: sorted(value) if isinstance(value, tuple) else value for key, value in values.items()}

    importing = replace(config.importing, items=Path(config.importing.items or "").name, reader=())
    given = [
        (key, sorted(value.items()) if isinstance(value, dict) else value)
        for key, value in sorted(vars(importing).items())
        if value
    ]
    return stated(config, _OF_THE_REPORT) | {
        "families": {name: stated(facts, _OF_A_FAMILY) for name, facts in config.families.items()},
        "models": {name: stated(facts, _OF_A_MODEL) for name, facts in config.models.items()},
        "import": hashlib.sha256(repr(given).encode()).hexdigest()[:16],
    }


def settings_of(rules: dict[str, Any]) -> Config:
    config: Config = convert({key: value for key, value in rules.items() if key != "import"}, Config)
    return config


def changed_rules(
    old: dict[str, Any], new: dict[str, Any], models: list[str], families: set[str]
) -> list[str]:
    """Their keys, of those that `old` has. Anyone may describe a model of their own, or make text private."""
    was, now = settings_of(old), settings_of(new)
    apart = ("families", "models", "publish_text")
    keys = [key for key in new if key not in apart and old.get(key, new[key]) != new[key]]
    if "models" not in old:
        return keys
    if any(now.publishes_text(name) > was.publishes_text(name) for name in ("", *families)):
        keys.append("publish_text")
    if any(set(now.rules_off(name)) != set(was.rules_off(name)) for name in families):
        keys.append("suspect_rules_off")
    for model in models:
        before, after = (rules["models"].get(model, {}) for rules in (old, new))
        differing = (key for key in _OF_A_MODEL if str(before.get(key) or "") != str(after.get(key) or ""))
        keys += [f"models.{model}.{key}" for key in differing]
    return keys
