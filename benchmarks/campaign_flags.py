"""How many planted bad answers the flags catch in DeScript, and how many real ones they flag.

Run: python -m benchmarks.campaign_flags
"""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from acquisition.quality.comparisons import flag_writings
from acquisition.quality.flags import Writing
from benchmarks.campaign_planting import KINDS, REAL, Steps, plant
from benchmarks.corpora import corpora_folder, descript
from benchmarks.induction_fitting.fits import Fits
from benchmarks.markdown import section
from loomcore.language.encoder import Encoder, RememberingEncoder, load_encoder

Scenarios = Mapping[str, Sequence[Steps]]


def halves() -> tuple[Scenarios, Scenarios]:
    """Split the scenarios into those that chose the thresholds, and the others."""
    cases = sorted(descript(corpora_folder()), key=lambda case: case.name)
    steps = [(c.name, [tuple(s.text for s in one.steps) for one in c.sequences]) for c in cases]
    return dict(steps[::2]), dict(steps[1::2])


def flagged_shares(
    scenarios: Scenarios,
    size: int,
    each: int,
    rounds: int,
    step_encoder_for: Callable[[str], Encoder],
) -> dict[str, float]:
    """Each round plants `each` answers of each kind among up to `size` real ones a scenario."""
    encoder = RememberingEncoder(load_encoder())
    seen: Counter[str] = Counter()
    flagged: Counter[str] = Counter()
    for name, real in scenarios.items():
        foreign = [steps for other in scenarios if other != name for steps in scenarios[other]]
        for seed in range(rounds):
            sample = random.Random(seed).sample(real, min(size, len(real)))
            answers = plant(sample, foreign, each, f"{name}{seed}")
            writings = {key: Writing(str(key), one.steps) for key, one in enumerate(answers)}
            steps = step_encoder_for(name)
            found = flag_writings(name, writings, writings, [], encoder, step_encoder=steps)
            for key, flags in found.items():
                groups = [REAL] if answers[key].kind == REAL else [answers[key].kind, "planted"]
                seen.update(groups)
                flagged.update(groups if flags else [])
    return {group: flagged[group] / seen[group] for group in (REAL, "planted", *KINDS)}


def main() -> None:
    fits = Fits(corpora_folder())

    def unseen(name: str) -> Encoder:
        return fits.without(name).encoder

    rows = [
        [title, size, *flagged_shares(scenarios, size, each, rounds, unseen).values()]
        for title, scenarios in zip(("Chose the thresholds", "Held out"), halves(), strict=True)
        for size, each, rounds in ((100, 3, 5), (25, 1, 10))
    ]
    method = (
        "The share of answers that get a flag, from their text alone, in 20 scenarios a row. "
        "Each scenario's step encoder was fitted without it."
    )
    header = ["Scenarios", "Real answers in each", "Real", "All planted", *KINDS]
    print(section("Flags", method, header, rows))


if __name__ == "__main__":
    main()
