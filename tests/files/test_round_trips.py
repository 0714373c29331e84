import csv
import io

from hypothesis import given

from acquisition.formats.descript import write_sequences
from acquisition.formats.steps_table import write_steps
from tests.support.data import parse
from tests.support.strategies import sequence_lists


@given(sequence_lists())
def test_the_steps_table_comes_back_the_same_and_holds_no_formula(sequences):
    write_steps(file := io.StringIO(), sequences, with_events=False, with_marks=True)
    assert parse(file.getvalue()).sequences == sequences
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(file.getvalue()), delimiter=separator)
        assert not any(cell.strip().startswith(("=", "@", "＝")) for row in rows for cell in row)


@given(sequences=sequence_lists())
def test_descript_comes_back_the_same(tmp_path_factory, sequences):
    path = tmp_path_factory.getbasetemp() / "round-trip.xml"
    write_sequences(path, sequences[0].scenario, sequences)
    assert parse(path.read_bytes(), "a.xml").sequences == sequences
