"""What the descriptions of the models must agree on, wherever they were written."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from sitegen.config.convert import convert
from sitegen.config.settings import Config, ModelFacts
from sitegen.errors import SitegenError, quoted

MODEL_TABLE = "models.csv"
FACT_KEYS = [field.name for field in fields(ModelFacts) if field.name != "more"]


def more_keys(config: Config) -> list[str]:
    """The names that any board asks for, and that could be facts of the author's own."""
    lists = [config.board_columns, *(facts.board_columns or () for facts in config.benchmarks.values())]
    return [name for names in lists for name in names if name not in FACT_KEYS]


def with_more_facts(table: dict[str, Any]) -> Config:
    """The settings, where a model may have an unknown key if `board_columns` names it."""
    config: Config = convert(table | {"models": {}}, Config)
    described, keys = table.get("models", {}), more_keys(config)
    if not isinstance(described, dict) or not all(isinstance(facts, dict) for facts in described.values()):
        return convert(table, Config)  # type: ignore[no-any-return]  # it says what is wrong
    models = {}
    for name, facts in described.items():
        more = {key: _written(facts[key], f"{key} of {quoted(name)}") for key in keys if key in facts}
        known = {name: {key: value for key, value in facts.items() if key not in more}}
        models[name] = replace(convert(known, dict[str, ModelFacts], "models")[name], more=more)
    return replace(config, models=models)


def _written(fact: object, key: str) -> str:
    return str(convert(fact, str, key) if isinstance(fact, list | dict) else fact)


def check_models(models: Mapping[str, ModelFacts], file: object) -> None:
    for name, facts in models.items():
        if facts.url and not re.fullmatch(r"https?://[^\s<>\"]+", facts.url):
            cause = f"the url of {quoted(name)} is {quoted(facts.url)}."
            raise SitegenError(cause, fix="Give an address that starts with https://.", file=file)
    aliased(models, file)


def aliased(models: Mapping[str, ModelFacts], file: object = None) -> dict[str, str]:
    """Each alias, and the model that it stands for."""
    owners: dict[str, str] = {}
    for name, facts in models.items():
        for alias in (other for other in facts.aliases if other != name):
            if owners.setdefault(alias, name) != name:
                cause = f"{quoted(alias)} is an alias of both {quoted(owners[alias])} and {quoted(name)}."
                raise SitegenError(cause, fix="Keep it under one of them.", file=file)
            if models.get(alias, ModelFacts()) != ModelFacts():
                cause = f"{quoted(alias)} is an alias of {quoted(name)}, and is also described as a model."
                fix = "Describe the model under one name, with the others as its aliases."
                raise SitegenError(cause, fix=fix, file=file)
    return owners
