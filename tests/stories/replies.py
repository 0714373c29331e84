"""Stand-in replies to the prompts about stories."""

import re

from tests.support.chat import data_of, reply_to


def marked(prompt):
    return dict(re.findall(r"\[(\d+) ([^]]+)]", data_of(prompt)))


def answer_with(label):
    """Gives each marked verb this label, and each pair of words "no_match"."""

    def answer(prompt):
        pairs = re.findall(r"^(\d+)\. ", data_of(prompt), re.MULTILINE)
        labels = dict.fromkeys(marked(prompt), label) or dict.fromkeys(pairs, "no_match")
        return reply_to(prompt, labels=labels)

    return answer
