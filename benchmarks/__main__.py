"""Times the jobs. A run of them all rewrites the table in docs/benchmarks.md."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.jobs import JOBS, warm_up
from benchmarks.page import PAGE, publish
from benchmarks.results import Result
from benchmarks.timing import BenchmarkError


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}; all by default")
    names = parser.parse_args().jobs
    if unknown := [name for name in names if name not in JOBS]:
        parser.error(f"there is no job {unknown[0]}; choose from {', '.join(JOBS)}")
    load = os.getloadavg()[0]
    try:
        results = list(_measured(names or JOBS))
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 2
    if not names:
        publish(results, load)
        print(f"Wrote {PAGE}")
    return 0


def _measured(names: Iterable[str]) -> Iterator[Result]:
    with TemporaryDirectory() as scratch:
        warm_up(Path(scratch))
    for name in names:
        with TemporaryDirectory() as scratch:
            for result in JOBS[name](Path(scratch)):
                print(f"{result.job}: {result.measured} ({result.yardstick}), {result.figure}, {result.verdict}")
                yield result


if __name__ == "__main__":
    sys.exit(main())
