import shutil
import subprocess

from tests.support.server import Server
from tests.support.spans import build_span


def test_a_backup_of_a_running_server_restores_and_works_with_its_key(
    start_server, tmp_path, scorer
):
    old, backup = start_server(), tmp_path / "nightly.backup"
    old.api.webhook_rule(scorer.url, webhook={"headers": {"X-Key": "s3cret-value"}})
    old.api.send_spans([build_span("before")])
    scores = old.api.wait_for_scores(1)

    assert "key is not in it" in old.run("backup", str(backup)).stdout
    content = backup.read_bytes()
    if content.startswith(b"PGDMP"):  # compressed
        content = subprocess.check_output(["pg_restore", "--file=-", backup])
    assert (scorer.url.encode() in content, b"s3cret-value" in content) == (True, False)
    assert "exists already" in old.run("backup", str(backup), check=False).stderr
    assert "not empty" in old.run("restore", str(backup), check=False).stderr

    new = Server(tmp_path / "new")
    assert "not a backup" in new.run("restore", __file__, check=False).stderr
    assert "does not open its secrets" in new.run("restore", str(backup), check=False).stderr
    if "EVALHUB_ENCRYPTION_KEYS" in old.env:
        new.env["EVALHUB_ENCRYPTION_KEYS"] = old.env["EVALHUB_ENCRYPTION_KEYS"]
    else:
        shutil.copy(old.data_dir / "encryption.keys", new.data_dir)
    with new:
        assert new.api.scores() == scores
        new.api.send_spans([build_span("after")])
        new.api.wait_for_scores(2)
    assert scorer.requests[-1].headers["X-Key"] == "s3cret-value"
