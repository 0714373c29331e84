"""The two classifiers together: fitting them, their file, and the pair that ships."""

from pathlib import Path
from typing import NamedTuple, Self

from loomcore.language.encoder import Encoder
from loomcore.messages.refusal import Place, Refusal
from prediction.cleanup.order import OrderClassifier
from prediction.cleanup.relevance import RelevanceClassifier
from prediction.formats.model_file import SavedState, damaged, read_state, write_state
from prediction.formats.step_lists import Examples

FILE_NAME = "cleanup.safetensors"
SHIPPED = Path(__file__).with_name(FILE_NAME)
"""The classifiers that ship in the package. cleanup.md says what they were fitted on."""


class Classifiers(NamedTuple):
    relevance: RelevanceClassifier
    order: OrderClassifier
    encoder: str
    """The revision of the encoder that they were fitted with."""

    @classmethod
    def fit(cls, examples: Examples, encoder: Encoder) -> Self:
        if len(examples) < 2:
            raise Refusal(
                "Fitting the classifiers takes people's sequences of two or more scenarios. "
                "Add others: DeScript has forty."
            )
        fitted = RelevanceClassifier.fit(examples, encoder), OrderClassifier.fit(examples, encoder)
        return cls(*fitted, encoder.revision)

    def save(self, path: Path) -> Path:
        arrays = self.relevance._asdict() | self.order._asdict()
        return write_state(path, "cleanup", SavedState(arrays, encoder=self.encoder))

    @classmethod
    def load(cls, path: Path, encoder: Encoder) -> Self:
        _, state = read_state(path)
        # The same weights may be in a folder of another name, and a hub's may be rebuilt.
        if not set(state.encoder.split("@")) & set(encoder.revision.split("@")):
            raise Place(str(path)).refusal(
                f"These classifiers need the encoder {state.encoder}, and {encoder.revision} is "
                "in use. Change SCRIPTLOOM_ENCODER, or fit them on your own sequences."
            )
        try:
            relevance = RelevanceClassifier(*(state.arrays[x] for x in RelevanceClassifier._fields))
            order = OrderClassifier(*(state.arrays[x] for x in OrderClassifier._fields))
        except KeyError as error:
            raise damaged(path, error) from error
        return cls(relevance, order, state.encoder)
