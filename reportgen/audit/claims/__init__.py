"""A verdict on each claim, read from the same findings as the tables' marks."""

from collections.abc import Sequence

from reportgen.analyses.derivation import Derivation
from reportgen.audit.claims.judging import judge_place
from reportgen.audit.claims.places import Finder
from reportgen.audit.claims.resolving import Resolved, resolve_claims
from reportgen.manifest import Study
from reportgen.problems import Problems
from reportgen.report.catalog import Catalog
from reportgen.report.verdicts import ClaimPlace, ClaimVerdict, Verdict


def judge_claims(
    derivations: Sequence[Derivation], catalog: Catalog, study: Study, problems: Problems
) -> tuple[ClaimVerdict, ...]:
    if not study.claims:
        return ()
    claims = resolve_claims(catalog, study, problems)
    problems.raise_errors()
    finder = Finder(derivations, catalog)
    return tuple(_verdict(claim, finder, study.statistics.alpha) for claim in claims)


def _verdict(claim: Resolved, finder: Finder, alpha: float) -> ClaimVerdict:
    found = finder.places(claim)
    places = tuple(judge_place(claim.written, place, alpha, len(found)) for place in found)
    advice = (place.advice for place, judged in zip(found, places, strict=True) if judged.verdict != "supported")
    return ClaimVerdict(
        id=claim.written.id,
        verdict=_overall(places),
        evidence=tuple(place.key for place in places if place.key),
        kind=claim.written.kind,
        method=claim.method,
        baseline=claim.written.baseline,
        metric=claim.metric,
        dataset=claim.dataset or "",
        suite=claim.about_suite,
        setting=claim.setting,
        margin=claim.written.margin,
        threshold=claim.written.threshold,
        in_every=claim.written.in_every or "",
        places=places,
        advice=next(filter(None, advice), ""),
    )


def _overall(places: Sequence[ClaimPlace]) -> Verdict:
    verdicts = {place.verdict for place in places}
    if len(verdicts) == 1:
        return verdicts.pop()
    return "contradicted" if "contradicted" in verdicts else "inconclusive"
