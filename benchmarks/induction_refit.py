"""Fits the default method's weights on every labelled scenario, and writes them into the package.

    python -m benchmarks.induction_refit

It needs the `neural` extra and a quarter of an hour. SCRIPTLOOM_CORPORA names the folder that holds
`bench/` and `descript/`. Run `benchmarks.review_queue_fit` afterwards, as the queue rests on these.
"""

from alignment.induction.default.compounds import NETWORK_FILE, NETWORK_NAME
from alignment.induction.default.networks import (
    NETWORKS_FILE,
    OTHER_ENCODER,
    STEP_ENCODER,
    save_networks,
)
from benchmarks.corpora import corpora_folder
from benchmarks.induction_fitting.fits import Fits
from benchmarks.structure_fitting.participants import write_participant_weights
from loomcore.files.writing import write_file
from loomcore.language.cues import write_networks
from loomcore.language.steps.encoder import FOR_ENGLISH
from loomcore.messages.refusal import Refusal


def main() -> None:
    fits = Fits(corpora_folder())
    networks = {
        STEP_ENCODER: fits.shipped.networks,
        OTHER_ENCODER: fits.networks_for_other_encoders(),
    }
    write_file(FOR_ENGLISH.difference, fits.shipped.difference_file.read_bytes())
    save_networks(NETWORKS_FILE, networks)
    write_networks(NETWORK_FILE, {NETWORK_NAME: fits.shipped.second_network})
    write_participant_weights(fits)


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from refusal
