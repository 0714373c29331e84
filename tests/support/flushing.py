"""Emptying the test database after a test that commits, in a tenth of the time of `flush`."""

from django.db import connection, transaction

# No test changes these, and `flush` spends most of its time on SQLite writing them again.
FILLED_BY_MIGRATING = {"auth_permission", "django_content_type"}


def empty_tables():
    from django.contrib.contenttypes.models import ContentType

    names = set(connection.introspection.django_table_names()) - FILLED_BY_MIGRATING
    tables = sorted(map(connection.ops.quote_name, names))
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # TRUNCATE makes new files for each table and index. The lock waits as it would.
            cursor.execute(f"LOCK TABLE {', '.join(tables)}")
        for table in tables:
            cursor.execute(f"DELETE FROM {table}")
    ContentType.objects.clear_cache()
