import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen import StudyError
from reportgen.manifest import Study, load_study
from reportgen.report.schemas import schema_text

SHORT_FORMS = """
results: [a.csv, {path: b.csv, columns: {method: [net, size]}, join: config.yaml}]
predictions: {path: p.csv, threshold: 0.5}
ours: mine
groups: [site, [site, sex], {age: [18, 65]}]
factors: [backbone, {split: {main: test}}]
metrics: {f1: , pass@2: {from: ok}}
ablations: {variants: {plain: [], mine: [gate]}}
curves: {final: last}
error_costs: {cat: {dog: 2}}
gaps: {provenance: Licensed., data_drifts: {not_applicable: A closed set.}}
tables: {main: {columns: method, sections: {Old: [plain], New: [mine]}}}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "study.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_study(tmp_path)

    return load


def errors(load, text):
    with pytest.raises(StudyError) as caught:
        load(text)
    return [str(problem) for problem in caught.value.problems]


def test_names_stay_as_typed(load):
    assert load("results: a.csv\nbaselines: [no, 1.10, 010, None]").baselines == ["no", "1.10", "010", "None"]


def test_short_forms_widen_to_a_form_that_loads_again(load):
    study = load(SHORT_FORMS)
    assert study.groupings == [("site",), ("site", "sex"), ("age",)]
    assert study.bin_edges == {"age": [18, 65]}
    assert list(study.factors) == ["backbone", "split"]
    assert study.tables["main"].rows == ["dataset"]
    assert load(yaml.safe_dump(study.model_dump(mode="json"), sort_keys=False)).model_dump() == study.model_dump()


def test_the_schema_admits_short_forms_and_refuses_unknown_keys():
    schema = json.loads(schema_text("manifest"))
    jsonschema.validate(yaml.safe_load(SHORT_FORMS), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"results": "a.csv", "our": "x"}, schema)


def test_all_errors_come_at_once_with_their_lines(load):
    text = "results:\n  path: a.csv\n  colums: {}\nvenue: neurps\nmethods:\n  costs: {lable: A}\nwaive: {comptue: x}\n"
    assert errors(load, text) == [
        'study.yaml:3: unknown key "colums". Did you mean "columns"?',
        'study.yaml:4: venue cannot be "neurps". Did you mean "neurips"?',
        'study.yaml:6: unknown key "lable". Did you mean "label"?',
        'study.yaml:7: unknown key "comptue". Did you mean "compute"?',
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("results: b.csv", "also given on line 1"),
        ("statistics: {alpha: 5}", "below 0.5"),
        ("statistics: {alpha: nan}", "finite"),
        ("schema: 2", "newer reportgen"),
        ("claims: [{id: a, no_worse_than: b}]", "no margin"),
        ("claims: [{id: a, beats: b, at_least: 1}]", "exactly one"),
        ("claims: [{beats: b}]", '"id" is missing'),
        ("ablations: [{full: a}]", "incomplete"),
        ("curves: {final: best}", "best_on"),
        ("groups: [{age: [40, 18]}]", "ascending"),
        ("error_costs: {false_positive: 1}", "false_negative"),
        ("metrics: {a: {range: [1, 0]}}", "ascend"),
        ("waive: {compute: ''}", "reason"),
        ("tables: {a: {rows: dataset, columns: dataset}}", "twice"),
        ("predictions: {method}/a.csv", "quotes"),
        ("ours: &a [*a]", "nests deeper"),
    ],
)
def test_mistakes_are_named_at_their_line(load, line, words):
    (error,) = errors(load, f"results: a.csv\n{line}\n")
    assert error.startswith("study.yaml:2: ")
    assert words in error


def test_merges_yield_to_own_keys(load):
    study = load("results:\n- &base {path: a.csv, scale: 2}\n- {path: b.csv, <<: *base}\n")
    assert [(source.path, source.scale) for source in study.results] == [("a.csv", 2), ("b.csv", 2)]


def test_aliases_cannot_expand_without_bound(load):
    layers = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 10)}]" for n in range(1, 10)]
    assert "expands" in errors(load, "\n".join(["k0: &k0 x", *layers]))[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encodings(load, encoding):
    assert load("results: a.csv\r\nours: réseau\r\n".encode(encoding)).ours == ["réseau"]


_words = st.sampled_from([*Study.known_keys(), "path", "id", "over", "by", "variants", "final", "sections", "1", ""])
_values = st.recursive(
    _words | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_words, inner, max_size=2),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(_words, _values, max_size=3))
def test_any_manifest_gives_a_study_or_a_clear_error(keys):
    try:
        assert load_study({"results": "a.csv", **keys}).version == 1
    except StudyError as error:
        assert all(problem.message for problem in error.problems)
