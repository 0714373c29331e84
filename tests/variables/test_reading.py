"""Variables in files and DataFrames. The people here are model-written."""

import io

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptloom
from acquisition.corpus.variables import named, rare_value_warnings, unified
from acquisition.corpus.writers import writers_by_ids
from acquisition.formats.variables_table import read_variables, variables_table
from loomcore.messages.refusal import Refusal

LONG = """sequence,position,text,group,age
1,1,boil the water,Older,71
1,2,pour the water,older ,71
2,1,fill the kettle,Older,
2,2,add a tea bag,,
3,1,get a mug,younger,23
3,2,drink the tea,younger,23
"""
VALUES = {
    "1": {"group": "Older", "age": "71"},
    "2": {"group": "Older"},
    "3": {"group": "younger", "age": "23"},
}
WIDE = """participant,Consent,Finished,Contact,IPAddress,Q3,Step 1,Step 2
p1,yes,True,a@example.org,192.0.2.1,old,boil the water,pour the water
p2,no,True,b@example.org,192.0.2.2,old,fill the kettle,add a tea bag
p3,yes,False,c@example.org,192.0.2.3,old,get a cup,add the milk
p4,yes,True,d@example.org,192.0.2.4,young,get a mug,drink the tea
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "table.csv").write_text(text, encoding)
        return path

    return save


def frame(text):
    return pandas.read_csv(io.StringIO(text))


def values_of(source, *wanted):
    found = scriptloom.read_sequences(source, scenario="making tea", variables=wanted)
    return {one.id: one.variables for one in found}


def test_a_file_and_its_dataframe_give_the_same_ids_and_values(saved):
    floats = frame(LONG).astype({"sequence": float})
    for source in (saved(LONG), frame(LONG), floats, frame(LONG).set_index("sequence")):
        assert values_of(source, "GROUP", "age") == VALUES
        assert read_variables(source, ["GROUP", "age"]) == VALUES
        assert values_of(source) == {"1": {}, "2": {}, "3": {}}


def test_a_table_as_people_save_it(saved):
    text = "My study\n\nSequence;Group;E-mail\n1.0;Älter;a@b.org\n;;\n2;älter;\n3;NA;\n"
    assert read_variables(saved(text, "utf-16")) == {x: {"Group": "Älter"} for x in "12"}


def test_rows_that_disagree_are_refused_by_their_line(saved):
    path = saved(LONG.replace("tea,younger", "tea,older"))
    for read in (lambda: read_variables(path, ["group"]), lambda: values_of(path, "group")):
        with pytest.raises(Refusal, match=r'line 7: Sequence "3" has "older" as "group"'):
            read()


def test_a_scenario_picks_its_own_rows(saved):
    path = saved("scenario,sequence,group\ntea,1,a\nbus,1,b\n")
    assert read_variables(path, scenario="Bus") == {"1": {"group": "b"}}


def test_keeping_a_column_does_not_stop_it_from_leaving_out_rows(saved):
    assert values_of(saved(WIDE), "Q3=age group", "consent", "finished") == {
        "1": {"age group": "old", "Consent": "yes", "Finished": "True"},
        "2": {"age group": "young", "Consent": "yes", "Finished": "True"},
    }


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ("participant", "holds ids"),
        ("IPAddress=place", "tells who someone is"),
        ("Contact", "line 2: .* looks like an e-mail address"),
        ("Q3=sequence", "can't be called"),
        ("Q3=" + "x" * 101, "at most 100"),
        ("country", 'no column "country". Choose from: Consent'),
    ],
)
def test_what_can_be_no_variable(saved, wanted, cause):
    with pytest.raises(Refusal, match=cause):
        values_of(saved(WIDE), wanted)


def test_a_dataframe_may_be_wide_or_hold_lists_and_need_not_name_its_scenario():
    lists = pandas.DataFrame({"steps": [["boil the water", "pour it"], ["get a mug", "=drink"]]})
    assert [one.steps[1].text for one in scriptloom.read_sequences(lists)] == ["pour it", "=drink"]
    signs = pandas.DataFrame({"sequence": [1, 2], "sign": ["'+a", "+b"]})
    assert read_variables(signs) == {"1": {"sign": "'+a"}, "2": {"sign": "+b"}}
    assert len(scriptloom.read_sequences(frame(WIDE))) == 2
    script = scriptloom.induce(frame(LONG).assign(scenario="tea"))
    assert (script.scenario, script.sequence_count) == ("tea", 3)


def test_rare_values_count_people_and_not_sequences():
    variables = {str(n): {"group": "a" if n < 5 else "b"} for n in range(10)}
    assert rare_value_warnings(variables, {}) == []
    (warning,) = rare_value_warnings(variables, {"0": "x", "1": "x"})
    assert '"a" (4)' in warning and '"b"' not in warning
    assert named(variables, "Group ") == "group"
    with pytest.raises(Refusal, match="Choose from: group"):
        named(variables, "age")


def test_shared_ids_make_one_person_unless_most_texts_have_them():
    ids = {"1": ["a"], "2": ["b"], "3": ["b", "a"], "4": ["c"], "5": [], "6": [], "7": []}
    found = writers_by_ids({key: [*own, "study"] for key, own in ids.items()})
    assert found == {"1": "person-1", "2": "person-1", "3": "person-1", "4": "person-2"}


VALUE = st.from_regex(r"[=+'a-cÄ,;\"][xyX,;]{0,4}", fullmatch=True)


@given(st.lists(st.dictionaries(st.sampled_from(["age", "Land", "a, b"]), VALUE), min_size=1))
def test_a_written_table_reads_back(tmp_path_factory, rows):
    variables = unified({str(n): row for n, row in enumerate(rows, 1)})
    table = variables_table(variables, map(str, range(1, len(rows) + 1)))
    assert read_variables(table.write(tmp_path_factory.getbasetemp() / "v.csv")) == variables


def test_stacked_tables_that_count_from_1_are_refused_and_a_log_is_not(saved):
    long = frame(LONG).drop(columns="position")
    stacked = pandas.concat([long, long.assign(text=long.text + " now")])
    for table in (stacked, saved(stacked.to_csv(index=False))):
        with pytest.raises(Refusal, match='line 8: The id "1" comes again'):
            scriptloom.read_sequences(table, scenario="tea")
    log = frame(LONG).sort_values("position").drop(columns="position")
    assert scriptloom.read_sequences(log) == scriptloom.read_sequences(long)
