from evalhub.traces.admin import pages  # noqa: F401  (registers the pages)
