"""Fits the shipped clean-up classifiers on DeScript.

Run: python -m benchmarks.cleanup_refit
"""

from benchmarks.corpora import corpora_folder, descript
from loomcore.language.encoder import RememberingEncoder, load_encoder
from prediction.cleanup.classifiers import SHIPPED, Classifiers
from prediction.formats.step_lists import by_scenario

if __name__ == "__main__":
    examples = by_scenario(one for case in descript(corpora_folder()) for one in case.sequences)
    print(Classifiers.fit(examples, RememberingEncoder(load_encoder())).save(SHIPPED))
