"""Runs every benchmark, or those named: `python -m tests.benchmarks [raps ...]`."""

import os
import subprocess
import sys
from pathlib import Path

ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
files = sorted(Path(__file__).parent.glob("bench_*.py"))
names = sys.argv[1:] or [path.stem.removeprefix("bench_") for path in files]
failed = []
for name in names:
    print(f"\n== {name}", flush=True)
    if subprocess.call([sys.executable, "-m", f"tests.benchmarks.bench_{name}"], env=os.environ | ONE_THREAD):
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
