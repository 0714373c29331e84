"""Awkward text for property tests."""

from hypothesis import strategies as st

from acquisition.corpus.records import SequenceRecord, StepRecord

PIECES = ["tea", " ", "😀", "e\u0301", "שלום", "\u200f", '"', "'", "\n", ",", ";", "\t", "=1+1"]
PIECES += ["<b>", "&amp;", "\\N", "€", "@", "\u2028", "{}", "[", "|", "＝", "NA"]

texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).map(str.strip)
texts = texts.filter(bool)
names = texts.map(lambda text: " ".join(text.split()))


@st.composite
def sequence_lists(draw):
    scenario = draw(names)
    ids = draw(
        st.lists(
            names | st.sampled_from(["1", "1-1", "2-x", "0-3"]), min_size=1, max_size=4, unique=True
        )
    )
    steps = st.dictionaries(st.integers(1, 30), texts, min_size=1, max_size=4).map(
        lambda found: tuple(StepRecord(*step) for step in sorted(found.items()))
    )
    return [SequenceRecord(scenario, one, draw(steps), one) for one in ids]
