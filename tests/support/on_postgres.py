"""Run pytest on a PostgreSQL cluster of its own: python -m tests.support.on_postgres ARGUMENTS"""

import os
import subprocess
import sys

from tests.support.servers import Postgres

server = Postgres()
server.start("-c fsync=off -c synchronous_commit=off -c full_page_writes=off")
try:
    environment = os.environ | {"TEST_DATABASE_URL": server.url}
    sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment))
finally:
    server.remove()
