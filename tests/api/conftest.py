import pytest
from django.test import Client

from scriptloom.services.access import issue_token
from tests.support.data import person_with


@pytest.fixture
def token(transactional_db):
    return issue_token(person_with("owner"), "tests")


@pytest.fixture
def api(token):
    """Calls the API as an owner, and returns the JSON of an answer with the expected status."""
    client = Client(headers={"Authorization": f"Bearer {token}"})

    def call(path, body=None, *, method="post", status=200):
        send = client.get if body is None else getattr(client, method)
        response = send(f"/api{path}", body, content_type="application/json")
        assert response.status_code == status, response.text
        return response.json()

    call.client = client
    return call
