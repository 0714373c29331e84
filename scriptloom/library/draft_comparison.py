"""A draft's comparison with the crowd, with its tables as DataFrames."""

from functools import cached_property

from prediction.generator.comparison import DraftComparison
from scriptloom.library.norms import Norms


class Comparison(DraftComparison):
    @cached_property
    def norms(self) -> Norms:
        """The tables and the report of all sequences, compared by who wrote them."""
        return Norms(self.statistics)
