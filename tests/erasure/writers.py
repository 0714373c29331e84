"""Model-written files whose writers have ids, and ways to look for what is left of them."""

from django.db import connection

from acquisition.models import Step, Story
from tests.support.data import store

PAT, SAM = "5f0a0a0a0a0a0a0a0a0a0ab1", "5f0a0a0a0a0a0a0a0a0a0ab2"
HEADER = "scenario,sequence,position,text\n"
LINKS = "scenario,contributor,sequence,position,other_sequence,other_position,after_position\n"


def steps_of(writer, word, scenario="making tea"):
    return f"{scenario},{writer},1,boil the water\n{scenario},{writer},2,pour the {word}\n"


def store_steps(*rows):
    return store(HEADER + "".join(rows))


def words_left():
    """The last word of each sequence and story that isn't erased."""
    texts = [*Step.objects.filter(position=2).values_list("text", flat=True)]
    texts += Story.objects.values_list("text", flat=True)
    return sorted(text.split()[-1].rstrip(".") for text in texts if text)


def everything_stored():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            yield repr(cursor.fetchall())
