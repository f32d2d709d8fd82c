"""The real settings, on a throwaway data directory.

Set EVALHUB_TEST_DATABASE_URL to run the tests on PostgreSQL.
"""

import atexit
import os
import shutil
import tempfile

from cryptography.fernet import Fernet

from tests.support.sandbox import share_sandbox

for _name in [name for name in os.environ if name.startswith(("EVALHUB_", "OODLE_"))]:
    if not _name.startswith("EVALHUB_TEST_"):
        del os.environ[_name]

_directory = tempfile.mkdtemp(prefix="evalhub-test-")
atexit.register(shutil.rmtree, _directory, ignore_errors=True)
share_sandbox(_directory)
os.environ.update(
    EVALHUB_DATA_DIR=_directory,
    EVALHUB_DATABASE_URL=os.environ.get("EVALHUB_TEST_DATABASE_URL", ""),
    EVALHUB_SECRET_KEY="not-a-secret-" * 4,
    EVALHUB_ENCRYPTION_KEYS=Fernet.generate_key().decode(),
    EVALHUB_OUTBOUND_ALLOW="127.0.0.1",
)

from evalhub.settings import *  # noqa: E402, F403
from evalhub.settings import DATABASES  # noqa: E402

DATABASES["default"]["TEST"] = {
    "NAME": f"test_evalhub_{os.getpid()}"
    if os.environ["EVALHUB_DATABASE_URL"]
    else f"{_directory}/test.sqlite3"
}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client lists all static files as it loads the middleware.
WHITENOISE_AUTOREFRESH = True
if not os.environ["EVALHUB_DATABASE_URL"]:
    # Durability is tested on real servers, which use the real settings.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
