import subprocess
import sys
from pathlib import Path

import pytest

from acquisition.models import Scenario
from alignment.services.alignments import request_alignment
from tests.support.data import collect, run_jobs, store


@pytest.mark.slow
@pytest.mark.django_db(transaction=True, reset_sequences=True)
def test_schemathesis_finds_no_server_error(live_server, token, tmp_path):
    store()
    store('{"id": "a", "text": "I made tea."}', "a.jsonl", scenario="making tea")
    request_alignment(Scenario.objects.get())
    run_jobs()
    collect(["boil water", "drink"])
    command = [
        *(
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{live_server.url}/api/openapi.json",
        ),
        *("--header", f"Authorization: Bearer {token}", "--checks", "not_a_server_error"),
        # On a kept connection, the test server's answers each wait 40 ms for an acknowledgement.
        *("--header", "Connection: close"),
        *("--seed", "1", "--max-examples", "20", "--phases", "coverage,fuzzing"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:]
