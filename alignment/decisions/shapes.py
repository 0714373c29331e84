"""What the JSON of all edits has in common."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from acquisition.corpus.cleaning import one_line

MAX_LABEL_LENGTH = 100


def _not_empty(text: str) -> str:
    if not (line := one_line(text)):
        raise ValueError("it is empty")
    return line


def _once_each(ids: list[str]) -> list[str]:
    return list(dict.fromkeys(ids))


Words = Annotated[str, Field(max_length=MAX_LABEL_LENGTH), AfterValidator(_not_empty)]
# A long list is checked only as far as its first fault.
Ids = Annotated[list[str], Field(fail_fast=True), AfterValidator(_once_each)]
SomeIds = Annotated[list[str], Field(min_length=1, fail_fast=True), AfterValidator(_once_each)]


class EditShape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
