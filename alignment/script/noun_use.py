"""One use of a noun in a step."""

from typing import NamedTuple

from loomcore.language.languages import ENGLISH


class NounUse(NamedTuple):
    """Beyond English it is only a word that may be a noun. The encoder tells later."""

    words: tuple[str, ...]
    """The noun after its modifiers: "post office". It is singular if the steps have that form."""
    form: str
    """The noun as it is written."""
    listed: bool = False
    """Whether "and", "or" or a comma joins it to the noun before."""
    verb: str = ""
    """The last verb before it, or SUBJECT."""
    preposition: str = ""
    """Beyond English it is whatever word stands in that place."""
    has_article: bool = True
    """Or another sign of a noun: a Japanese particle, or a German capital."""
    language: str = ENGLISH
    in_place_of_verb: bool = False
    ends_phrase: bool = True
    """Whether only a verb follows it in its clause, which is rare for an adjective."""
