"""Scores that are valid but extreme still give a report in every format."""

import io
import json
import re

import numpy as np
import pytest
from pypdf import PdfReader

import reportgen
from reportgen.outputs.registry import FORMATS, render
from reportgen.problems import Problems
from reportgen.report.findings import Difference
from tests.support.generated import example

NOT_A_NUMBER = re.compile(r"\b(nan|inf|infinity)\b", re.IGNORECASE)

EXTREMES = {
    "huge": lambda rows: rows.assign(merit=rows.merit * 1e300),
    "tiny": lambda rows: rows.assign(merit=rows.merit * 1e-300),
    "huge and tiny": lambda rows: rows.assign(merit=rows.merit * np.where(rows.method == "ours", -1e300, 1e-300)),
    "all equal": lambda rows: rows.assign(merit=0.5),
    "all zero": lambda rows: rows.assign(merit=0.0),
    "ours all failed": lambda rows: rows.assign(merit=rows.merit.where(rows.method != "ours")),
    "one run": lambda rows: rows[rows.seed == 1] if "seed" in rows else rows[rows.id == 0],
}


def extreme(design, name):
    study = example(design).declaring(metrics={"merit": {"better": "higher"}})
    return study.with_rows(EXTREMES[name](study.rows))


def texts(files):
    for path, content in files.items():
        if path == "report.pdf":
            yield path, " ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
        elif not path.endswith(".pdf"):
            yield path, re.sub(r"base64,[\w+/=]+", "", content.decode("utf-8", "replace"))


def assert_prints_only_numbers(files):
    json.loads(files["report.json"], parse_constant=pytest.fail)
    assert {path: found.group() for path, text in texts(files) if (found := NOT_A_NUMBER.search(text))} == {}


@pytest.mark.parametrize("name", EXTREMES)
@pytest.mark.parametrize("design", ["suite", "sizes", "item scores"])
def test_the_text_formats_print_no_nan(design, name):
    report = extreme(design, name).analyze()
    assert_prints_only_numbers(render(report, ["json", "latex", "html", "markdown"], Problems(), figures=False))


@pytest.mark.parametrize("name", ["huge and tiny", "all equal"])
def test_every_format_is_written_with_its_figures(name):
    files = render(extreme("seeds", name).analyze(), FORMATS, Problems())
    assert {"report.pdf", "report.html", "report.md", "latex/preview.tex"} <= files.keys()
    assert_prints_only_numbers(files)


@pytest.mark.parametrize("name", ["huge", "tiny"])
@pytest.mark.parametrize("design", ["seeds", "unpaired", "suite", "item runs", "clusters"])
def test_the_unit_of_a_score_changes_no_p_unless_the_test_is_refused(design, name):
    usual = example(design).declaring(metrics={"merit": {"better": "higher"}}).analyze()
    scaled = extreme(design, name).analyze()
    for old in (each for each in usual.findings if isinstance(each, Difference) and each.metric == "merit"):
        new = scaled.finding(old.key)
        assert new.p == pytest.approx(old.p) or (new.p is None and new.caveats), old.key


def test_a_study_with_no_score_at_all_is_refused_in_words():
    study = example("seeds")
    with pytest.raises(reportgen.StudyError, match="no run has a score"):
        study.with_rows(study.rows.assign(merit=np.nan)).analyze()
