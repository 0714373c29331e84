"""Refits the mapper's shipped parameters on the `train/` stories of all five scenarios.

python -m benchmarks.mapping_refit
"""

import sys

from benchmarks.corpora import corpora_folder
from benchmarks.mapping_fitting import fit_parameters
from benchmarks.mapping_setup import scenarios
from loomcore.messages.refusal import Refusal
from textmapping.mapping.parameters import SHIPPED, write_parameters

if __name__ == "__main__":
    try:
        practices = [scenario.practice for scenario in scenarios(corpora_folder())]
    except Refusal as refusal:
        sys.exit(f"Error: {refusal}")
    print(write_parameters(fit_parameters(practices), SHIPPED))
