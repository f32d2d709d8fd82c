"""The long form of the fault test: `make chaos`."""

import argparse
import os
import random
import tempfile

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.chaos import scenario  # noqa: E402
from tests.support.postgres import find_programs  # noqa: E402

parser = argparse.ArgumentParser(description=scenario.__doc__)
parser.add_argument("--seed", type=int, default=random.randrange(10_000))
parser.add_argument("--spans", type=int, default=20_000)
parser.add_argument("--items", type=int, default=5_000)
parser.add_argument("--rounds", type=int, default=4, help="of every kind of fault")
parser.add_argument("--database", choices=["sqlite", "postgresql"], help="default: both")
options = vars(parser.parse_args())
selected_database = options.pop("database")

for database in [selected_database] if selected_database else ["sqlite", "postgresql"]:
    if database == "postgresql" and not find_programs():
        parser.exit(1, "PostgreSQL's server programs are not installed.\n")
    print(f"{database}, seed {options['seed']}")
    with tempfile.TemporaryDirectory() as directory:
        spans, items = scenario.run_scenario(
            directory,
            on_postgres=database == "postgresql",
            report_progress=lambda line: print(f"  {line}", flush=True),
            **options,
        )
    print(f"Passed. Spans: {dict(spans)}. Items: {dict(items)}.")
