"""Compares `panel_report` with the figures that Ron, Baudry and Monperrus published for 48 programs.

Usage: python benchmarks/nversion.py FOLDER, where FOLDER holds versions.csv and failures.csv.
"""

import csv
import resource
import sys
import time
from pathlib import Path

import numpy as np

from auditor.core import panel_report

TESTS = 1_000_000
MAX_BYTES = 2 * 10**9


def read_passes(folder: Path) -> dict[str, np.ndarray]:
    with (folder / "versions.csv").open(newline="") as file:
        passes = {row["version"]: np.ones(TESTS, dtype=bool) for row in csv.DictReader(file)}
    with (folder / "failures.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            passes[row["version"]][int(row["test_id"])] = False
    return passes


def main(folder: Path) -> int:
    passes = read_passes(folder)
    start = time.perf_counter()
    panel = panel_report(passes, np.ones(TESTS, dtype=bool))
    seconds = time.perf_counter() - start
    # macOS counts bytes, and Linux kibibytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    failures = {step["size"]: TESTS * (1 - step["accuracy"]) for step in panel["voting"]["by_size"]}
    rows = [
        ("Coincident failures", 429, panel["coincident"]["observed"]),
        ("Expected if independent", 115.36, panel["coincident"]["expected"]),
        ("z", 29.20, panel["coincident"]["z"]),
        ("Mean failures of one version", 387.44, failures[1]),
        ("Mean failures of a majority of three", 130.99, failures[3]),
    ]
    print(f"{'':38}{'Published':>10}{'Measured':>10}")
    for name, published, measured in rows:
        print(f"{name:38}{published:10.2f}{measured:10.2f}")
    print(f"{seconds:.1f} s, peak memory {peak / 1e6:.0f} MB")
    return int(peak >= MAX_BYTES or any(round(measured, 2) != published for _, published, measured in rows))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
