"""Limits on one evaluation. The guest explains them to the author; the host enforces them."""

FILENAME = "evaluator.py"

MAX_SECONDS = 5
MAX_MEMORY_MB = 128
MAX_SOURCE_KB = 256
MAX_REQUEST_MB = 16
MAX_RESULT_MB = 1
MAX_LOG_KB = 64
MAX_SCORES = 50
MAX_NAME_LENGTH = 200  # of a score's name or category
MAX_TEXT_LENGTH = 10_000  # of a comment or an error message, which is cut there
MAX_VALUE = 1e100  # far above any real score, and low enough that sums cannot overflow
