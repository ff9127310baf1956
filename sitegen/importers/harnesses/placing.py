"""An item's family and level, from the fields that the author named or else from usual ones."""

from collections.abc import Mapping
from typing import Any

from sitegen.errors import SitegenError, quoted
from sitegen.importers.job import Job
from sitegen.importers.values import field, label, level

NO_FIELD = "none"
FIELD_FAMILY = "field_family"  # a column that holds the field until `families` has judged it

_USUAL = {"family": ("family", "category", "subject"), "level": ("level", "difficulty")}


class ItemFields:
    def __init__(self, job: Job, file: object, *, guess_family: bool) -> None:
        self._job, self._file = job, file
        self.asked = {"family": job.settings.family_field, "level": job.settings.level_field}
        self.used: dict[str, str] = {}
        usual = _USUAL if guess_family else _USUAL | {"family": ()}
        wanted = {column: asked for column, asked in self.asked.items() if asked != NO_FIELD}
        self._names = {column: (asked,) if asked else usual[column] for column, asked in wanted.items()}
        self._seen: dict[str, None] = {}
        self._unreadable: set[str] = set()

    def is_unreadable(self, column: str) -> bool:
        """A difficulty of 1, 1.5, 2 is no level: its whole numbers alone would make a false chart."""
        return self.used.get(column) in self._unreadable

    def of(self, fields: Any, item_id: str) -> dict[str, Any]:
        if not isinstance(fields, Mapping):
            return {}
        self._seen.update(dict.fromkeys(fields))
        placed = {}
        for column, names in self._names.items():
            for name in names:
                if (value := self._read(column, name, field(fields, name), item_id)) is not None:
                    placed[FIELD_FAMILY if column == "family" else column] = value
                    self.used[column] = name
                    break
        return placed

    def report(self) -> None:
        for column in self._names:
            if asked := self.asked[column]:
                self._job.looked_for(f"--{column}-field", asked, self._seen, found=column in self.used)

    def _read(self, column: str, name: str, value: Any, item_id: str) -> str | int | None:
        """Of a list, such as a prompt's instructions, the first is the family and their number the level."""
        if value is None:
            return None
        if column == "family":
            return label(next(iter(value), None) if isinstance(value, list) else value)
        try:
            return len(value) if isinstance(value, list) else level(value)
        except ValueError as error:
            if self.asked[column]:
                cause = f"{quoted(name)} is {quoted(value)} for item {quoted(item_id)}, which is not {error}."
                fix = "Choose another field with --level-field, or use this one as --family-field."
                raise SitegenError(cause, fix=fix, file=self._file) from error
            self._unreadable.add(name)
            return None
