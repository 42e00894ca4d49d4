"""Simulates every scenario, and rewrites the tables in docs/calibration.md."""

import argparse
import sys

from calibration.designs import SECTIONS
from calibration.table import PAGE, broken_promises, publish


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m calibration", description=__doc__)
    parser.add_argument("--share", type=float, default=1.0, help="the share of the experiments to run; 1 by default")
    share = parser.parse_args().share
    if not share > 0:
        parser.error("the share must be above 0")
    results = {}
    for section in SECTIONS:
        print(section.title, flush=True)
        results.update({scenario: scenario.simulate(share) for scenario in section.scenarios})
    publish(SECTIONS, results, share)
    print(f"Wrote {PAGE}")
    broken = broken_promises(results)
    for cell in broken:
        print(f"Weak although its assumptions hold: {cell}", file=sys.stderr)
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
