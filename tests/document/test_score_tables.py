from reportgen.document.text import Cite, plain
from tests.support.documents import around, document_of, field, headers_of, ids, node, notes_of, rows_of
from tests.support.studies import runs

THREE = {"new": 0.9, "weak": 0.8, "strong": 0.95}


def results(rows, **manifest):
    return node(document_of(rows, **manifest), "results")


def test_ours_comes_last_and_baselines_carry_the_marks():
    table = results(field(THREE), ours="new", methods={"weak": {}, "strong": {}})
    assert rows_of(table) == [
        ["weak", "0.800 ± 0.003†"],
        ["strong", "**0.950** ± 0.003‡"],
        ["new (ours)", "0.900 ± 0.003"],
    ]
    assert table.columns[1].better == "higher"
    for words in ("SD over 5 runs", "†: significantly worse than new", "‡", "paired t-test", "Holm", "2 comparisons"):
        assert words in plain(table.caption)


def test_the_manifests_order_holds_where_it_lists_ours():
    table = results(field(THREE), ours="new", methods=["strong", "new", "weak"])
    assert [row[0] for row in rows_of(table)] == ["strong", "new (ours)", "weak"]


def test_a_caption_explains_only_the_marks_that_appear():
    caption = plain(results(field({"new": 0.9, "near": 0.8999}), ours="new").caption)
    assert "†" not in caption
    assert "No difference from new is significant" in caption


def test_scores_that_tie_as_printed_are_all_bold():
    table = results(field({"a": 0.9001, "b": 0.9003, "c": 0.85}))
    assert [row[1].startswith("**") for row in rows_of(table)] == [True, True, False]


def test_lower_is_better_turns_bold_and_marks_round():
    table = results(field(THREE, "loss"), ours="new")
    cells = dict(rows_of(table))
    assert (cells["weak"], cells["strong"]) == ("**0.800** ± 0.003‡", "0.950 ± 0.003†")


def test_an_unknown_direction_is_never_bold_or_better():
    table = results(field(THREE, "wobble"), ours="new")
    assert dict(rows_of(table))["weak"] == "0.800 ± 0.003d"
    assert not any("**" in row[1] for row in rows_of(table))
    assert "better" not in plain(table.caption)


def test_a_method_that_is_not_compared_is_never_bold():
    table = results(field(THREE), ours="new", methods={"strong": {"compare": False}})
    cells = dict(rows_of(table))
    assert (cells["strong"], cells["new (ours)"]) == ("0.950 ± 0.003", "**0.900** ± 0.003")
    assert "neither ranked nor tested: strong" in notes_of(table)


def test_against_several_of_ours_a_mark_never_flatters():
    table = results(field({"small": 0.8, "big": 0.9, "between": 0.85, "below": 0.7}), ours=["small", "big"])
    cells = dict(rows_of(table))
    assert (cells["between"][-1], cells["below"][-1]) == ("‡", "†")


def test_with_no_ours_the_marks_refer_to_the_best():
    table = results(field(THREE))
    assert sorted(row[0] for row in rows_of(table) if row[1].endswith("†")) == ["new", "weak"]
    assert "worse than the best" in plain(table.caption)


def test_quoted_numbers_are_marked_and_cited():
    table = results(field(THREE), ours="new", quoted=[{"method": "Prior", "value": 0.88, "cite": "prior2024"}])
    assert dict(rows_of(table))["Prior"] == "0.880*"
    assert [part.key for note in table.notes for part in note if isinstance(part, Cite)] == ["prior2024"]


def test_failed_and_outlying_runs_are_marked_and_named():
    rows = [
        *around("new", 0.9),
        *runs("flaky", [0.8, None, 0.81, 0.82, 0.8]),
        *runs("wild", [0.8, 0.81, 0.1, 0.82, 0.79]),
    ]
    table = results(rows, ours="new")
    cells = dict(rows_of(table))
    assert "§" in cells["flaky"]
    assert "¶" in cells["wild"]
    for words in ("flaky (run 1)", "wild (run 2; median 0.800)", "flaky: 4 runs"):
        assert words in notes_of(table)


def test_a_missing_cell_is_a_dash_with_a_note():
    table = results([*field(THREE, dataset="a"), *field({"new": 0.7, "weak": 0.6}, dataset="b")], ours="new")
    assert {row[0]: row[2] for row in rows_of(table)}["strong"] == "–"
    assert "no result" in notes_of(table)


def test_bold_stays_inside_a_setting_and_page_one_at_the_main_level():
    rows = [
        row
        for split, drop in (("test", 0), ("val", 0.3))
        for backbone, means in (("base", {"old": 0.8, "new": 0.7}), ("large", {"old": 0.85, "new": 0.9}))
        for row in field({name: mean - drop for name, mean in means.items()}, backbone=backbone, split=split)
    ]
    table = results(rows, ours="new", factors={"backbone": {}, "split": {"main": "test"}})
    assert rows_of(table) == [
        ["old", "**0.800** ± 0.003‡", "0.850 ± 0.003†"],
        ["new (ours)", "0.700 ± 0.003", "**0.900** ± 0.003"],
    ]
    assert "split = test" in plain(table.caption)


def test_a_benchmark_comes_out_whole():
    rows = [*field({"old": 0.5, "new": 0.6}, "mcc", dataset="cola"), *field({"old": 0.9, "new": 0.92}, dataset="sst")]
    datasets = {"avg": {"mean_of": ["cola", "sst"]}, "cola": {"metric": "mcc"}}
    table = results(rows, ours="new", metrics=["accuracy", "mcc"], datasets=datasets)
    assert [header.split("/")[0] for header in headers_of(table)] == ["Method", "cola", "sst", "avg"]
    assert "mcc" in headers_of(table)[1].lower()
    assert rows_of(table)[1][3].startswith("**0.760**")


def test_many_methods_are_cut_to_the_leaders_and_ours():
    rows = [row for index in range(200) for row in runs(f"m{index}", [index / 200])]
    document = document_of(rows, ours="m3")
    table = node(document, "results")
    names = [row[0] for row in rows_of(table)]
    assert len(names) <= 16
    assert {"m199", "m3 (ours)"} <= set(names)
    sheet = next(block for block in document.walk() if getattr(block, "name", "") == table.full_data)
    assert len(sheet.rows) == 200


def test_ids_survive_more_runs_methods_and_datasets():
    def study(methods, datasets):
        means = {f"m{index}": 0.5 + index / 100 for index in range(methods)}
        rows = [row for index in range(datasets) for row in field(means, dataset=f"d{index}", seconds=3.0)]
        return set(
            ids(document_of(rows, ours="m0", costs={"seconds": {"kind": "time"}}, statistics={"resamples": 100}))
        )

    assert study(2, 1) <= study(3, 2) <= study(5, 4) <= study(5, 20)


def test_a_primary_metric_is_not_listed_twice():
    rows = [*field({"old": 0.5, "new": 0.6}, "mcc", dataset="cola"), *field({"old": 0.9, "new": 0.92}, dataset="sst")]
    document = document_of(rows, ours="new", metrics=["accuracy", "mcc"], datasets={"cola": {"metric": "mcc"}})
    assert [row[0] for row in rows_of(node(document, "comparisons"))] == ["cola, MCC", "sst, Accuracy"]
    assert "results-other" not in ids(document)


def test_a_shortened_table_keeps_the_best_of_each_column():
    rows = [row for index in range(40) for name in "ab" for row in runs(f"m{index}", [index / 50], dataset=name)]
    rows += [*runs("specialist", [0.0], dataset="a"), *runs("specialist", [0.99], dataset="b")]
    assert ["specialist", "0.000", "**0.990**"] in rows_of(results(rows))
