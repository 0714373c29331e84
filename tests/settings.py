"""The product's settings, in a home of their own.

TEST_DATABASE_URL runs the tests on PostgreSQL. A real project's variables are never used.
"""

import atexit
import os
import shutil
import tempfile

for name in (
    "DATABASE_URL",
    "CELERY_BROKER_URL",
    "SCRIPTLOOM_PUBLIC_URL",
    "SCRIPTLOOM_ENCODER",
    "SCRIPTLOOM_FILES",
    "SCRIPTLOOM_PROLIFIC_TOKEN",
):
    os.environ.pop(name, None)
# No test may reach Prolific. Those that call it put their stand-in's address here.
os.environ["SCRIPTLOOM_PROLIFIC_URL"] = "nowhere"
if url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = url
os.environ["SCRIPTLOOM_HOME"] = tempfile.mkdtemp(prefix="scriptloom-test-")
atexit.register(shutil.rmtree, os.environ["SCRIPTLOOM_HOME"], ignore_errors=True)
# Playwright keeps an event loop in the test's thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from scriptloom.settings import *  # noqa: E402, F403
from scriptloom.settings import DATABASES, HOME  # noqa: E402

if not url:
    # A file, because jobs and servers reach it from other threads.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would first list every static file.
