"""Measures evalhub's speed: `make bench`. docs/reference/performance.md explains each result."""

import argparse
import os
import sys
from contextlib import nullcontext
from pathlib import Path

import django

sys.path.append(str(Path(__file__).parents[2] / "terraform-provider"))  # its test workspace
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from evalhub.server.resources import raise_open_file_limit  # noqa: E402
from tests.benchmarks.endpoint import serve_fast_endpoint  # noqa: E402
from tests.benchmarks.suite import BENCHMARKS, Bench  # noqa: E402
from tests.support.postgres import Postgres, find_programs  # noqa: E402

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(BENCHMARKS)}")
parser.add_argument("--database", choices=["sqlite", "postgresql"], help="default: both")
parser.add_argument("--promptfoo", metavar="PATH", help="its executable, to run beside evalhub")
parser.add_argument("--phoenix", metavar="PATH", help="its executable, to run beside evalhub")
parser.add_argument("--rows", type=int, default=1_020_000, help="spans in the large database")
options = parser.parse_args()
if unknown := set(options.names) - BENCHMARKS.keys():
    parser.error(f"there is no benchmark {unknown.pop()!r}")

raise_open_file_limit()
with serve_fast_endpoint() as origin:
    bench = Bench(origin, options.promptfoo, options.phoenix, options.rows)
    for database in [options.database] if options.database else ["sqlite", "postgresql"]:
        if database == "postgresql" and not find_programs():
            print("Skipping PostgreSQL: its server programs are not installed.")
            continue
        with Postgres() if database == "postgresql" else nullcontext() as postgres:
            bench.database_url = postgres.url if postgres else ""
            for name in options.names or BENCHMARKS:
                print(f"\n{name} on {database}", flush=True)
                for label, result in BENCHMARKS[name](bench):
                    print(f"  {label:<48} {result}", flush=True)
