"""A repeated request that overtakes the first one."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from loomcore.services.receipts import store_once


@pytest.mark.django_db(transaction=True)
def test_two_requests_with_one_key_store_one_edit():
    def slow_edit():
        time.sleep(0.2)
        return "stored"

    def send(_):
        try:
            return store_once("a" * 32, slow_edit)
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(send, range(2))) == {"stored", None}
