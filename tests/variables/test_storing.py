"""Variables in a project. The people here are model-written."""

import io
import json

import pandas
import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import scriptloom
from acquisition.formats.reading import ReadOptions, parse_corpus
from acquisition.models import Scenario, Sequence, Story
from acquisition.services.erasure.people import erase
from acquisition.services.erasure.traces import find_by_id
from acquisition.services.imports.joins import JoinOptions, join_variables
from acquisition.services.inclusion import set_included
from acquisition.services.variables import (
    delete_variable,
    load_story_variables,
    load_variables,
    load_writers,
    stored_variables,
    variable_names,
)
from loomcore.messages.refusal import Refusal
from tests.erasure.writers import PAT, SAM, everything_stored
from tests.support.data import collect, person_with, source, store

pytestmark = pytest.mark.django_db

SURVEY = f"""scenario,ResponseId,PROLIFIC_PID,Group,Step 1,Step 2
tea,R_1,{PAT},octogenarian,boil the water,pour the water
tea,R_2,{SAM},young,fill the kettle,add a tea bag
tea,R_3,{SAM},Young,get a mug,drink the tea
"""


def tea():
    return Scenario.objects.get(name="tea")


def is_stored(value):
    return any(value in table for table in everything_stored())


def test_a_second_import_adds_the_variables_that_the_first_did_not_ask_for():
    store(SURVEY)
    assert not is_stored("octogenarian")
    assert str(store(SURVEY, variables=["group"])) == "Added 3 variable values."
    assert "Nothing is new" in str(store(SURVEY.replace("Group", "GROUP"), variables=["group"]))
    set_included(Sequence.objects.filter(key="1"), False)
    assert load_variables(tea()) == {"2": {"Group": "young"}, "3": {"Group": "young"}}
    assert variable_names(tea()) == ["Group"]


def test_a_project_imports_a_dataframe_and_refuses_a_series():
    project = object.__new__(scriptloom.Project)  # The test's database is open already.
    frame = pandas.read_csv(io.StringIO(SURVEY))
    project.import_files(frame, variables=["group"])
    assert load_variables(tea())["1"] == {"Group": "octogenarian"}
    for read in (project.import_files, scriptloom.read_sequences):
        with pytest.raises(Refusal, match="A Series can't be read"):
            read(frame["Step 1"])


def test_one_id_is_one_writer():
    store(SURVEY)
    assert load_writers(tea()) == {"1": "person-1", "2": "person-2", "3": "person-2"}


def test_a_short_id_is_one_writer_only_within_its_file_and_its_later_exports():
    rows = "scenario,participant,Step 1,Step 2\ntea,1,{0} it,drink\ntea,1,{0} more,drink\n"
    store(rows.format("boil"))
    store(rows.format("pour"))
    store(rows.format("boil") + "tea,1,boil again,drink\n")
    assert [person[-1] for person in load_writers(tea()).values()] == list("11221")


def test_an_erased_persons_values_go_and_stay_away():
    store(SURVEY, variables=["group"])
    erase(*find_by_id(PAT).certain)
    assert not is_stored("octogenarian")
    store(SURVEY, variables=["group"])
    assert not is_stored("octogenarian") and is_stored("young")


def join(text, *variables, **options):
    return join_variables(source(text, "people.csv"), JoinOptions(variables, **options))


def test_a_demographic_export_reaches_imported_and_collected_sequences_by_their_writers():
    store(SURVEY)
    collect(["boil it", "drink it"], "tea", kim := PAT.replace("b1", "b3"))
    collect(["get on", "get off"], "bus", kim)
    erase(*find_by_id(PAT).certain)
    export = f"""Submission id,Participant id,Age,Sex
s1,{PAT},octogenarian,secret
s2,{SAM.upper()},23.0,secret
s3,{kim},40,secret
s4,{PAT.replace("b1", "b4")},50,secret
s5,{PAT.replace("b1", "b5")},CONSENT_REVOKED,secret
"""
    report = join(export, "age")
    assert load_variables(tea()) == {"2": {"Age": "23"}, "3": {"Age": "23"}, "4": {"Age": "40"}}
    assert str(report) == "Added 4 variable values."
    assert "Left out 2 rows whose id no sequence or story has (first at line 2)." in report.notes
    assert not is_stored("secret") and not is_stored("octogenarian")
    assert "Replaced 2 variable values" in join(export.replace(",40,", ",41,"), "age").notes[-1]


def test_an_id_that_may_be_another_persons_is_refused():
    rows = "scenario,sequence,position,text\ntea,1,1,{}\ntea,1,2,drink\n"
    store(rows.format("boil"))
    store(rows.format("pour"))
    store(rows.format("ride").replace("tea", "bus"))
    table = "sequence,group\n1,a\n"
    with pytest.raises(Refusal, match="line 2: Its id stands for 2 texts of one scenario"):
        join(table, "group", scenario="tea")
    with pytest.raises(Refusal, match="Several scenarios have"):
        join(table, "group", shown_ids=True)
    with pytest.raises(Refusal, match="No row has the id"):
        join("participant,group\n77,a\n", "group")
    join(table, "group", scenario="tea", shown_ids=True)
    assert load_variables(tea()) == {"1": {"group": "a"}}
    erase(Sequence.objects.get(scenario=tea(), key="1"))
    with pytest.raises(Refusal, match="stands for 2 texts"):
        join(table, "group", scenario="tea")


def values():
    return [one.variables.get("g") for one in Sequence.objects.order_by("id")]


def test_a_short_persons_id_reaches_several_texts_only_if_one_file_gave_it():
    header = "scenario,participant,step 1,step 2\n"
    store(header + "tea,1,boil it,drink\nbus,1,wait,board\ntea,1,boil more,sip\ntea,2,pour,sip\n")
    store(header + "bath,2,fill it,get in\n")
    join("participant,g\n1,a\n", "g")
    with pytest.raises(Refusal, match='Several scenarios have a writer "2"'):
        join("participant,g\n2,b\n", "g")
    join("participant,g\n2,b\n", "g", scenario="tea")
    assert values() == ["a", "a", "a", "b", None]


def test_ids_of_people_and_of_texts_are_not_taken_for_each_other():
    store("scenario,participant,step 1,step 2\ntea,1,boil it,drink\ntea,2,pour,sip\n")
    store("scenario,sequence,step 1,step 2\ntea,7,fill it,drink\n")
    store(json.dumps({"id": "1", "text": "I made tea."}), "a.jsonl", scenario="tea")
    for title in ("participant", "id"):
        assert "Left out 1 row" in join(f"{title},g\n1,a\n7,b\n", "g").notes[1]
    assert values() == ["a", None, None] and Story.objects.get().variables == {}
    join("sequence,g\n2,c\n7,d\n", "g")
    assert values() == ["a", None, "d"]


def test_the_id_of_a_row_that_was_left_out_is_nobodys():
    rows = "tea,1,yes,boil it,drink\ntea,2,no,pour,sip\ntea,3,no,stir,sip\n"
    store("scenario,sequence,consent,step 1,step 2\n" + rows)
    store("scenario,ResponseId,step 1,step 2\ntea,R_aaaaaaaaaaaaaa1,fill it,drink\n")
    collect(["heat it", "drink it"], "tea")
    assert sorted(Sequence.objects.values_list("key", flat=True)) == list("123")
    join("sequence,g\n1,a\n2,b\n3,c\n", "g")
    assert values() == ["a", None, None]


@pytest.mark.parametrize("add", [lambda x: join(x, "group"), lambda x: store(x, variables="group")])
def test_revoked_consent_deletes_a_persons_values_and_an_empty_cell_keeps_them(add):
    store(SURVEY.replace("R_3," + SAM, "R_3,"), variables=["group"])
    join(f"Participant id,town\n{PAT},Atlantis\n", "town")
    newer = SURVEY.replace("octogenarian", "CONSENT_REVOKED").replace("young", "")
    notes = " ".join(add(newer.partition("tea,R_3")[0]).notes)
    assert "Deleted 2 variable values of people who revoked their consent." in notes
    assert "Kept 1 variable value that the project has" in notes
    assert list(load_variables(tea())) == ["2", "3"] and not is_stored("Atlantis")


def test_the_same_steps_without_an_id_do_not_change_another_persons_values():
    first = "scenario,g,step 1,step 2\ntea,young,boil it,drink\n"
    second = "scenario,g,step 1,step 2\ntea,old,pour,sip\ntea,old,boil it,drink\n"
    store(first, variables=["g"])
    assert "Nothing is new" in str(store(first.replace("young", "Young"), variables=["g"]))
    with pytest.raises(Refusal, match="no id tells whether one person wrote both"):
        store(second, variables=["g"])
    with pytest.raises(Refusal, match=r"b\.csv: .* another value of"):
        parse_corpus([source(first), source(second, "b.csv")], ReadOptions(variables=["g"]))
    assert values() == ["young"]


def test_variables_that_nothing_uses_are_listed_and_can_be_deleted(admin_client):
    store(SURVEY, variables=["group"])
    join(f"Participant id,town\n{PAT},Atlantis\n", "town")
    set_included(Sequence.objects.filter(key="1"), False)
    store(json.dumps({"id": "1", "text": "I rode.", "town": "Avalon"}), "a.jsonl", variables="town")
    assert [(title, [x.name for x in own]) for title, _, own in stored_variables()] == [
        ("tea", ["Group"]),
        ("tea (only in excluded texts)", ["town"]),
        ("Stories with no scenario", ["town"]),
    ]
    for pk, value in ((tea().pk, "Atlantis"), (0, "Avalon")):
        page, url = admin_client.get("/admin/variables/").text, f"/admin/variables/{pk}/delete/"
        assert value in page and url in page
        admin_client.post(url, {"name": "town"})
        assert not is_stored(value)


def test_stories_take_variables_from_their_lines_or_from_a_join():
    rows = [{"id": "1", "text": "I made tea.", "age": 71}, {"id": "2", "text": "I drank tea."}]
    store("\n\n".join(map(json.dumps, rows)), "a.jsonl", scenario="tea", variables=["age"])
    line = json.dumps(rows[1] | {"group": "b"})
    join_variables(source(line, "a.jsonl"), JoinOptions(["group"]))
    assert load_story_variables(tea()) == {"1": {"age": "71"}, "2": {"group": "b"}}
    erase(Story.objects.get(key="1"))
    store(json.dumps(rows[0]), "a.jsonl", scenario="tea", variables=["age"])
    assert Story.objects.get(key="1").variables == {}


def test_deleting_reaches_excluded_texts_and_spares_other_scenarios():
    store(SURVEY, variables=["group"])
    store(SURVEY.replace("tea,R", "bus,R").replace("octogenarian", "old"), variables=["group"])
    set_included(Sequence.objects.filter(key="1"), False)
    assert "Deleted 3 values" in delete_variable("GROUP", [tea()])
    assert not is_stored("octogenarian") and is_stored("young")
    with pytest.raises(Refusal, match='no variable "group"'):
        delete_variable("group", [tea()])


def test_only_owners_see_values(admin_client, client):
    store(SURVEY, variables=["group"])
    pages = ["/admin/variables/", "/admin/releases/"]
    pages.append(f"/admin/acquisition/sequence/{Sequence.objects.get(key='1').pk}/change/")
    client.force_login(person_with("reviewer"))
    for page in pages:
        assert "octogenarian" in admin_client.get(page).text
        assert "octogenarian" not in client.get(page).text
    assert client.post(f"/admin/variables/{tea().pk}/delete/", {"name": "group"}).status_code == 403


@pytest.mark.once
def test_lists_take_only_the_filters_that_they_show(admin_client):
    store(SURVEY, variables=["group"])
    hidden = ("variables__Group", "writer_digests__contains", "source_id", "sequences__variables")
    hidden += ("scenario__sequences__variables__Group", "arguments__icontains", "email")
    for model in admin.site._registry:
        url = reverse(f"admin:{model._meta.label_lower.replace('.', '_')}_changelist")
        assert {admin_client.get(url, {name: "young"}).status_code for name in hidden} == {400}
    for query in (
        f"acquisition/sequence/?scenario__id__exact={tea().pk}&origin__exact=model&q=a&o=1",
        "acquisition/story/?scenario__isnull=True&state=model&included__exact=1",
        "loomcore/job/?state__exact=done",
        "auth/user/?is_active__exact=1",
    ):
        assert admin_client.get(f"/admin/{query}").status_code == 200


def test_the_pages_keep_only_the_ticked_columns(admin_client):
    def upload(url, text, **fields):
        file = SimpleUploadedFile("a.csv", text.encode())
        return admin_client.post(url, {"files": file} | fields, follow=True).text

    upload("/admin/import/", SURVEY, variable="4", **{"name:4": "age group"})
    page = upload(
        "/admin/variables/", "sequence,a,b\n1,secret,x\n9,secret,x\n", variable="3", shown_ids="on"
    )
    assert load_variables(tea())["1"] == {"age group": "octogenarian", "b": "x"}
    assert "Left out 1 row" in page and "Fewer than 5 people share" in page
