"""Variables through the API and in exports, which only owners get."""

import re

import pandas
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from alignment.formats.script_files import write_script
from loomcore.messages.refusal import Refusal
from scriptloom.services.access import issue_token
from tests.review.two_ways import two_way_script
from tests.support.data import person_with, store
from tests.variables.test_storing import SURVEY, tea

pytestmark = pytest.mark.django_db(transaction=True)


def test_an_owner_joins_exports_and_deletes_and_a_reviewer_gets_no_value():
    owner, reviewer = (
        Client(headers={"Authorization": f"Bearer {issue_token(person_with(role), 'tests')}"})
        for role in ("owner", "reviewer")
    )
    store(SURVEY, variables=["group"])
    table = SimpleUploadedFile("more.csv", b"ResponseId,mood\nR_2,=calm\n")
    assert owner.post("/api/variables", {"file": table, "variable": "mood"}).status_code == 200
    assert owner.get("/api/exports/variables").getvalue().splitlines() == [
        *(b"scenario,sequence,Group,mood", b"tea,1,octogenarian,"),
        *(b"tea,2,young,'=calm", b"tea,3,young,"),
    ]
    at = f"/api/scenarios/{tea().pk}/variables"
    assert reviewer.get(at).status_code == reviewer.get("/api/exports/variables").status_code == 403
    assert owner.delete(f"{at}?name=mood").status_code == 200
    (group,) = owner.get(at).json()["items"]
    assert group["people"] == {"octogenarian": 1, "young": 1}


def test_xes_takes_variables_as_python_and_pandas_hold_them(tmp_path):
    def written(variables):
        path = write_script(two_way_script(), tmp_path / "a.xes", variables=variables)
        return re.findall(r'key="variable_(\w+)" value="(.*?)"', path.read_text())

    values = {"age": 71.0, "town": None, "cups": float("nan")}
    assert written({2: values}) == [("age", "71")]
    assert written(pandas.DataFrame([{"sequence": 2} | values])) == [("age", "71")]
    with pytest.raises(Refusal, match="Give the variables as"):
        written({2: "old"})
