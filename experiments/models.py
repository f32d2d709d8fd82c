"""Django finds an app's models through this module. Each feature package defines its own."""

import experiments.datasets.models
import experiments.runs.models
import experiments.schedules.models  # noqa: F401
