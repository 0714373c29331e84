from string import ascii_lowercase, digits

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomcore.messages.refusal import Refusal
from prediction.generator.prompts import FORMS, probes, prompt_form

step = st.builds(
    lambda first, middle, last: " ".join([first, *middle, last]),
    st.text(ascii_lowercase + "é", min_size=1),
    st.lists(st.text(ascii_lowercase + digits + ",", min_size=1), max_size=3),
    st.text(ascii_lowercase, min_size=1),
)


@pytest.mark.parametrize("name", FORMS)
@given(steps=st.lists(step, max_size=25))
def test_written_steps_read_back(name, steps):
    form = FORMS[name]
    assert form.read(form.write(steps)) == tuple(steps)
    assert not steps or form.write(steps).startswith(form.opener)


def test_a_text_that_was_cut_off_loses_its_last_step():
    text = " boil 1.5 litres 2. Pour it.\n\nAnd now the news 3. dri"
    assert FORMS["sequence"].read(text, complete=False) == ("boil 1.5 litres", "pour it")


@pytest.mark.english
@pytest.mark.parametrize(
    ("scenario", "plain"),
    [
        ("Baking a cake", "bake a cake"),
        ("getting a hair cut", "get a hair cut"),
        ("singing a song", "sing a song"),
        ("tying shoes", "tie shoes"),
        ("washing one's hair", "wash your hair"),
        ("order {pizza}", "order {pizza}"),
    ],
)
def test_two_forms_put_the_verb_in_its_plain_form(scenario, plain):
    assert FORMS["expect"].begin(scenario).endswith(f"when you {plain}:")


@pytest.mark.english
def test_two_first_steps_give_the_papers_sixteen_probes():
    found = ["".join(parts) for parts in probes("baking a cake", ["get a cake mix", "stir"])]
    assert len(set(found)) == 16
    assert found[3].endswith("while baking a cake: 1. get a cake mix 2. stir")


def test_an_unknown_form_lists_the_seven():
    with pytest.raises(Refusal, match="all-tokens, describe, direct, expect, ordered, sequence, t"):
        prompt_form("haiku")
