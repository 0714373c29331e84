import codecs

from scriptloom.services.access import issue_token
from tests.support.data import parse, store


def test_only_the_pages_table_has_the_mark_that_excel_needs(admin_client, admin_user):
    store()
    headers = {"Authorization": f"Bearer {issue_token(admin_user, 'test')}"}
    from_api = admin_client.get("/api/exports/steps", headers=headers).getvalue()
    from_page = admin_client.get("/admin/export/steps/")
    assert 'filename="steps.csv"' in from_page["Content-Disposition"]
    assert from_api.startswith(b"scenario,") and "café".encode() in from_api
    table = from_page.getvalue()
    assert table == codecs.BOM_UTF8 + from_api
    assert parse(table).sequences == parse(from_api).sequences
