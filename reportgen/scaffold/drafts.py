"""A family of files as the manifest entries that would read it."""

import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.evidence.known_costs import looks_like_cost
from reportgen.evidence.known_metrics import is_well_known
from reportgen.evidence.sources.names import is_index, role_of
from reportgen.evidence.sources.patterns import find_files
from reportgen.evidence.sources.wide import UNNAMED_METRIC
from reportgen.problems import Problems, StudyError, quoted
from reportgen.scaffold.casting import Casting, Kind, Known
from reportgen.scaffold.layout import Slot, split_suffix
from reportgen.scaffold.shapes import Shape, shape_of
from reportgen.scaffold.survey import Field, Survey
from reportgen.scaffold.words import CLUSTERS, are_splits, dataset_likeness, is_filler, plain, words_of

_MOST_GROUPS = 20
_MOST_SOURCES = 40


@dataclass
class Draft:
    survey: Survey
    shape: Shape
    casting: Casting
    names: dict[Field, str]
    """What the manifest calls each field that it uses."""
    source: dict[str, Any]
    guesses: dict[str, str] = field(default_factory=dict)
    """Key of the source: what was guessed there."""

    @property
    def kind(self) -> Kind:
        return self.shape.kind

    def values(self, role: str) -> frozenset[str]:
        if role == self.shape.wide:
            return frozenset(each.name for each in self.shape.scores)
        if role in self.source.get("set", {}):
            return frozenset([self.source["set"][role]])
        return frozenset(value for each in self.casting.fields(role)[:1] for value in each.values)

    @property
    def scores(self) -> frozenset[str]:
        """The names of what may be metrics or costs."""
        if named := self.values("metric"):
            return named
        if self.shape.wide:
            return frozenset([UNNAMED_METRIC])
        table = self.survey.first.table
        numeric = [each.name for each in self.casting.unused(self.survey.columns) if each.is_numeric]
        listed = numeric if table.metrics is None else [*table.metrics, *table.costs]
        outcomes = [each.name for each in self.shape.scores]
        return frozenset(name for name in (*listed, *outcomes) if not is_index(name))

    @property
    def has_known_metric(self) -> bool:
        is_plain = self.kind == "predictions" or bool(self.survey.first.table.directions)
        return is_plain or any(map(is_well_known, self.scores))

    @property
    def has_runs(self) -> bool:
        return bool(self.values("run") or self.values("fold"))

    @property
    def timestamps(self) -> list[str]:
        return [each.name for each in self.survey.columns if each.is_timestamp]

    @property
    def likely_costs(self) -> list[str]:
        names = self.scores.difference(self.timestamps)
        return sorted(name for name in names if looks_like_cost(name) and not is_well_known(name))

    @property
    def factors(self) -> dict[str, list[str]]:
        return {self.names[each]: each.values for each in self.casting.factors}

    @property
    def item_traits(self) -> list[Field]:
        """Columns of the predictions that describe the item, and so could group or cluster items."""
        items = self.casting.fields("dataset", "item")
        fields = [
            each for each in self.casting.unused(self.survey.columns) if each.name not in self.scores or _is_id(each)
        ]
        recurring = [each for each in fields if 1 < len(each.values) <= self.survey.distinct(items) / 2]
        return (
            [each for each in recurring if not self.survey.divides(each, items)] if "item" in self.casting.roles else []
        )

    @property
    def groups(self) -> list[str]:
        return [each.name for each in self.item_traits if len(each.values) <= _MOST_GROUPS]

    @property
    def clusters(self) -> list[str]:
        return [each.name for each in self.item_traits if _is_id(each)]

    def name_from_path(self, role: str, known: Known) -> str | None:
        """What the fixed part of the path calls a role that no field fills."""
        *folders, last = self.source["path"].split("/")
        parts = [
            part for part in (*folders, split_suffix(last)[0]) if not is_filler(part) and not set(part) & set("{*")
        ]
        if shared := [part for part in parts if part in known.get(role, ())]:
            return shared[-1]
        others = [part for part in parts if dataset_likeness([part]) <= 0 and part not in known.get("dataset", ())]
        return others[-1] if others and role == "method" else None

    def sources(self, root: Path) -> list[dict[str, Any]]:
        """One source, unless its pattern would also catch other files: then one for each method, or each file."""
        own = {file.path for file in self.survey.files}
        slots = [each for each in self.survey.slots if each.origin == "path"]
        for fixed in ([], [each for each in slots if each in self.casting.fields("method")], slots):
            firsts = {tuple(_slot(each).values[index] for each in fixed): index for index in range(len(own))}
            sources = [self._fixed_at(fixed, index) for index in firsts.values()]
            if len(sources) <= _MOST_SOURCES and all(_matched(root, source["path"]) <= own for source in sources):
                return sources
        kept = {self.names[each]: each.values for each in slots if each in self.names}
        return [self.source | ({"where": kept} if kept else {})]

    def _fixed_at(self, fixed: list[Field], file: int) -> dict[str, Any]:
        values = {each: _slot(each).values[file] for each in fixed}
        source: dict[str, Any] = self.source | _paths(self.survey, self.names, values, "join" in self.source)
        for role, fields in {
            **self.casting.roles,
            **{self.names[each]: [each] for each in self.casting.factors},
        }.items():
            if all(each in values for each in fields):
                source["set"] = source.get("set", {}) | {role: "/".join(values[each] for each in fields)}
                source["columns"] = {key: name for key, name in source.get("columns", {}).items() if key != role}
        return {key: value for key, value in source.items() if value}


def draft_of(survey: Survey, known: Known) -> Draft:
    shape = shape_of(survey)
    casting = Casting(survey, shape.kind, shape.roles, known)
    casting.measures.update(shape.scores)
    casting.closed.add(shape.wide)
    casting.complete()
    names = _names(casting)
    is_joined = any(each.origin == "config" and len(each.values) > 1 for each in names)
    if not is_joined:
        casting.roles = {role: fields for role, fields in casting.roles.items() if fields[0].origin != "config"}
    source = {
        **_paths(survey, names, {}, is_joined),
        "keys": [names.get(each, f"key{level}") for level, each in enumerate(_keys(survey), 1)],
        "wide": shape.wide,
        "columns": _columns(casting, names),
        "set": {"metric": shape.metric} if shape.metric else {},
        "threshold": 0.5 if "score" in shape.roles and "prediction" not in shape.roles else None,
    }
    draft = Draft(survey, shape, casting, names, {key: value for key, value in source.items() if value})
    draft.guesses = _guesses(draft)
    return draft


def _slot(each: Field) -> Slot:
    assert each.slot is not None
    return each.slot


def _keys(survey: Survey) -> list[Field]:
    return [each for each in survey.slots if each.origin == "key"]


def _is_id(column: Field) -> bool:
    return bool(CLUSTERS.intersection(words_of(column.name))) or plain(column.name).endswith("_id")


def _names(casting: Casting) -> dict[Field, str]:
    """A slot that fills a role alone is named after it."""
    names: dict[Field, str] = {}
    for role, fields in [*casting.roles.items(), *(("", [each]) for each in casting.factors)]:
        for each in fields:
            if each.slot is None or (role and len(fields) == 1):
                names[each] = role if each.slot else each.name
                continue
            wanted = "" if role_of(each.name) else plain(each.name)
            wanted = wanted or ("split" if are_splits(each.values) else "part" if role else "setting")
            taken = {*names.values(), *(column.name for column in casting.survey.columns if column.name != each.name)}
            names[each] = wanted if wanted not in taken else f"{wanted}{len(names) + 1}"
    return names


def _paths(survey: Survey, names: dict[Field, str], fixed: dict[Field, str], is_joined: bool) -> dict[str, str]:
    written = {each.slot: fixed.get(each) or (f"{{{names[each]}}}" if each in names else "*") for each in survey.slots}
    path = "".join(part if isinstance(part, str) else written[part] for part in survey.layout)
    if survey.configs and is_joined:
        return {"path": path, "join": posixpath.join(posixpath.dirname(path), survey.configs.name)}
    return {"path": path}


def _columns(casting: Casting, names: dict[Field, str]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for role, fields in casting.roles.items():
        if len(fields) > 1:
            columns[role] = [names[each] for each in fields]
        elif fields[0].slot is None and role not in casting.evident and not _is_sole_usual(casting, role):
            columns[role] = fields[0].name
    return columns


def _is_sole_usual(casting: Casting, role: str) -> bool:
    return [each for each in casting.survey.columns if role_of(each.name) == role] == casting.roles[role]


def _guesses(draft: Draft) -> dict[str, str]:
    unworded = [each for each in draft.survey.slots if not each.name and each in draft.names]
    shown = {
        origin: "; ".join(
            f"{draft.names[each]} as in {quoted(each.values[0])}" for each in unworded if each.origin == origin
        )
        for origin in ("path", "key")
    }
    return {
        "path": shown["path"],
        "keys": shown["key"],
        "join": "each run's settings",
        "wide": f"each column of numbers is a {draft.shape.wide}",
        "columns": "from the columns' names and contents",
        "set": "from the path",
        "threshold": "give the one that you deploy",
    }


def _matched(root: Path, pattern: str) -> set[str]:
    try:
        matches = find_files(root, pattern, "", Problems())
    except StudyError:
        return {pattern}
    return {match.path for match in matches}
