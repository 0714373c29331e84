"""The wall time, peak memory and processor time of a whole process."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from loomcore.messages.refusal import Refusal

# A child's peak memory starts at its parent's, so a small process in between does the measuring.
MEASURER = """
import resource, signal, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
signal.signal(signal.SIGTERM, lambda *_: child.terminate())
status = child.wait()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_maxrss, used.ru_utime + used.ru_stime)
sys.exit(status)
"""
UNITS_IN_A_MEGABYTE = 1024**2 if sys.platform == "darwin" else 1024
POLL_SECONDS = 0.02


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    processor_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def run_measured(command: Sequence[str | Path], until: Callable[[], bool] | None = None) -> Cost:
    """Run and measure a command. One that keeps running is stopped once `until` holds."""
    measured = [sys.executable, "-S", "-c", MEASURER, *command]
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(measured, stdout=subprocess.PIPE, stderr=errors, text=True)
        while until and process.poll() is None and not until():
            time.sleep(POLL_SECONDS)
        if until:
            process.terminate()
        output, _ = process.communicate()
        if process.returncode:
            errors.seek(0)
            shown, said = " ".join(map(str, command)), errors.read()[-2000:]
            raise Refusal(f"{shown} failed with status {process.returncode}:\n{said}")
    seconds, peak, processor = map(float, output.split())
    return Cost(seconds, peak / UNITS_IN_A_MEGABYTE, processor)
