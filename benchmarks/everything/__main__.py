"""Time every page, API call, command and Python entry point, and fail if one has no case.

    python -m benchmarks.everything [--size small|usual|tenfold] [--only PATTERN] [--keep DIR]

"small" is two scenarios of ten sequences and six stories. "usual" is DeScript with the InScript
stories of five scenarios. In "tenfold", two scenarios have ten times their sequences and stories,
and each other one is there ten times. Every project also has campaigns, decisions and a release.
A case that is about one scenario, as all from file to file are, takes "baking a cake".
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.everything.chat import chat_endpoint
from benchmarks.everything.inputs import SIZES
from benchmarks.everything.projects import measure
from benchmarks.everything.report import full_tables, summary
from loomcore.messages.refusal import Refusal
from scriptloom.cli.demo import REAL_PROJECT_VARIABLES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, action="append", help="by default, all three")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the cases' names")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse built projects")
    parser.add_argument("--full", action="store_true", help="also list every case")
    options = parser.parse_args()
    for name in REAL_PROJECT_VARIABLES:
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch, chat_endpoint():
        folder = (options.keep or Path(scratch)).absolute()
        timings = {x: measure(x, folder / x, options.only) for x in options.size or SIZES}
    print(summary(timings), *full_tables(timings) if options.full else (), sep="\n")
    failures = [f"{size}: {x.failure}" for size, own in timings.items() for x in own if x.failure]
    if failures:
        raise Refusal("\n".join(["These cases failed.", *failures]))


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        sys.exit(str(refusal))
