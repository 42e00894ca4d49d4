"""Which missing scores are failed runs, and which were only not logged."""

import numpy as np
import pandas as pd

from reportgen.evidence.scores.describing import and_more, first_of, number, place_of, subject_of
from reportgen.evidence.scores.long_form import TEXT_ROLES, State, count_in, group_ids, ids_across_levels
from reportgen.manifest import Study
from reportgen.problems import Problems, quoted
from reportgen.readers.columns import Mask


def without_unlogged(frame: pd.DataFrame, study: Study, problems: Problems) -> pd.DataFrame:
    """Each failed run keeps one row, with no value."""
    if frame["value"].notna().all():
        return frame
    frame = _with_diverged(frame, study, problems)
    scored = frame["value"].notna().to_numpy()
    series = group_ids(frame, [*TEXT_ROLES, "size", "metric"])
    failed = ~scored & ~frame["is_cost"].to_numpy() & (count_in(series, scored) == 0) & _is_expected(frame, study)
    last = ~pd.Series(np.where(failed, series, -1)).duplicated(keep="last").to_numpy()
    contradicts = ~scored & (frame["state"] == State.WRITTEN) & frame["step"].isna() & ~frame["is_cost"]
    kept: Mask = scored | (failed & last) | (np.asarray(contradicts) & (count_in(series, scored) > 0))
    return frame[kept]


def _is_expected(frame: pd.DataFrame, study: Study) -> Mask:
    """A key that a record lacks is missed only if the method's other runs have it, or the run has no score at all."""
    scored = frame["value"].notna()
    state = frame["state"].to_numpy()
    on_dataset = count_in(ids_across_levels(frame, ["dataset", "metric"]), scored) > 0
    in_setting = (
        count_in(ids_across_levels(frame, ["dataset", "metric", *(f"@{name}" for name in study.factors)]), scored) > 0
    )
    in_cell = count_in(group_ids(frame, ["method", "dataset", "size", "metric"]), scored) > 0
    idle = count_in(group_ids(frame, [*TEXT_ROLES, "size"]), scored & ~frame["is_cost"]) == 0
    in_source = count_in(ids_across_levels(frame, ["source", "metric"]), scored) > 0
    absent = in_cell | (idle & in_source)
    return np.asarray(
        on_dataset & np.where(state == State.ABSENT, absent, (state == State.WRITTEN) | in_setting | idle)
    )


def _with_diverged(frame: pd.DataFrame, study: Study, problems: Problems) -> pd.DataFrame:
    """In a tool's log a NaN was really logged, so a run that ends in one has failed. A table may use it as filler."""
    written = frame[(frame["state"] == State.WRITTEN) & frame["step"].notna() & ~frame["is_cost"]]
    if written["value"].notna().all():
        return frame
    series = group_ids(written, [*TEXT_ROLES, "size", "metric"])
    last_scored = written["step"].where(written["value"].notna()).groupby(series).transform("max")
    trailing = written["value"].isna() & (written["step"] > last_scored)
    filler = (
        count_in(
            ids_across_levels(written, ["source", "metric"]), written["value"].isna() & (written["step"] < last_scored)
        )
        > 0
    )
    fails = trailing & written["supersedes"] & (study.curves.final.last is not None)
    if (kept := trailing & ~fails & ~filler).any():
        row = first_of(written[kept])
        problems.warn(
            place_of(row),
            f"{quoted(row['metric'])} is no number from here on for {subject_of(row)}, so its curve ends at step "
            f"{number(last_scored[kept].iloc[0])}" + and_more(len(set(series[kept])), "curve"),
            "If the run diverged, its earlier scores flatter it: remove them to count it as failed.",
        )
    return frame.drop(written.index[(count_in(series, fails) > 0) & written["value"].notna()])
