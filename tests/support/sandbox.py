"""One build of the code sandbox for every test and test server of a checkout."""

from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / ".pytest_cache" / "sandbox"


def share_sandbox(data_dir):
    """Costs nothing: the first evaluator to run builds it, and later sessions reuse that."""
    SHARED.mkdir(mode=0o700, parents=True, exist_ok=True)
    Path(data_dir).mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (link := Path(data_dir) / "sandbox").exists():
        link.symlink_to(SHARED)
