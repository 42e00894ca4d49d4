"""The difference between two methods' runs: tested where the design allows, and otherwise refused with a reason."""

import math
from dataclasses import replace

from reportgen.evidence.samples import Runs
from reportgen.procedures.pairing import FEWEST_UNITS, Pairing, is_fixed, pair
from reportgen.procedures.results import Contrast, Request
from reportgen.procedures.run_scores import FOLDS_CAVEAT, standing_caveats
from reportgen.procedures.run_tests import ON_REQUEST, t_test
from reportgen.report.findings import Effect
from reportgen.stats.arrays import without_noise
from reportgen.stats.effects import common_language, paired_effect, pooled_effect

_UNCORRECTED = "The requested test takes folds for independent runs, which gives far too many false positives."


def compare_runs(a: Runs, b: Runs, request: Request) -> Contrast:
    if not a.ids or not b.ids:
        return refused(Contrast(value=None), "Every run of one method failed, so there is no difference.")
    pairing = pair(a, b, request.statistics.test)
    unit = "fold" if any(pairing.folds) else "run"
    contrast = Contrast(
        value=pairing.mean_difference,
        n=pairing.n,
        unit="fold" if any(pairing.folds) else "run",
        counts={unit: pairing.n, "method": len(a.ids), "baseline": len(b.ids)},
        caveats=(*standing_caveats(a), *standing_caveats(b), *pairing.caveats),
    )
    exact = replace(contrast, se=0.0, df=math.inf)
    if is_fixed(a) and is_fixed(b):
        return refused(exact, "Both methods are deterministic, so there is no run-to-run noise to test against.")
    if pairing.n < FEWEST_UNITS:
        return refused(contrast, f"A test needs at least {FEWEST_UNITS} {unit}s of each method.")
    if not pairing.varies:
        return refused(exact, f"The difference is the same in every {unit}, so it has no spread to test against.")
    contrast = replace(contrast, paired=pairing.design == "paired", effect=_effect(pairing, request.metric.sign))
    return _tested(contrast, pairing, request)


def refused(contrast: Contrast, why: str) -> Contrast:
    return replace(contrast, caveats=(why, *contrast.caveats), reason=why)


def _effect(pairing: Pairing, sign: int) -> Effect:
    independent = pairing.design == "independent"
    size = pooled_effect(pairing.a, pairing.b) if independent else paired_effect(pairing.differences)
    a, b = (without_noise(sign * side, pairing.scale) for side in (pairing.a, pairing.b))
    return Effect(
        cohens_d=size.cohens_d,
        hedges_g=size.hedges_g,
        common_language=common_language(a, b) if sign else None,
        magnitude=size.magnitude,
    )


def _tested(contrast: Contrast, pairing: Pairing, request: Request) -> Contrast:
    wanted = request.statistics.test
    if any(pairing.folds) and wanted == "auto":
        contrast = replace(contrast, caveats=(*contrast.caveats, FOLDS_CAVEAT))
    elif any(pairing.folds):
        advice = (_UNCORRECTED, "Remove statistics.test to get the corrected t-test.")
        contrast = replace(contrast, caveats=(*contrast.caveats, _UNCORRECTED), advice=(advice,))
    if wanted == "paired_t" and pairing.design == "independent":
        unpaired = "The runs' ids do not match, so Welch's test replaces the requested paired test."
        contrast = replace(contrast, caveats=(*contrast.caveats, unpaired), advice=((unpaired, ""),))
    contrast = t_test(contrast, pairing, corrected=wanted == "auto")
    if wanted in ON_REQUEST:
        contrast = ON_REQUEST[wanted](contrast, pairing, request)
    chooser = "The design decides the test" if wanted == "auto" else "The manifest asks for this test"
    return replace(contrast, reason=f"{chooser}; {pairing.reason}.")
