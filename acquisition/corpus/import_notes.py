"""What an import says about the things that it left out, renamed or has doubts about."""

from typing import NamedTuple

from loomcore.messages.wording import counted


class ImportNote(NamedTuple):
    text: str
    """This has "{}" where the number and the noun go."""
    noun: str = "sequence"

    def about(self, number: int) -> str:
        return self.text.format(counted(number, self.noun))


REPLACED = ImportNote(
    "Numbered {} afresh, in the order of the files, as the ids there could name people. Only "
    "short ids such as 17 or P001 are kept."
)
REPLACED_STORY = ImportNote(REPLACED.text, "story")
ID_TAKEN = ImportNote(
    "Gave {} a new number, as another has its id. The scores show the file's id beside it."
)
NO_SHORT_ID = ImportNote(
    "Numbered {} in the order of the files, which give no id that a project may keep. To tell "
    'whose a score is, give short ids such as 17 or P001, in a column "participant".'
)
ERASED = ImportNote("Left out {} by people who were erased.")
ERASED_LINK, ERASED_STORY = ImportNote(ERASED.text, "link"), ImportNote(ERASED.text, "story")
MISSED = ImportNote(
    "The project still holds {} by people who were erased, as it didn't have these ids for them "
    "before. Erase those people again."
)
NEAR_DUPLICATE = ImportNote(
    "The project already has {} in another reading: the same id, and nearly the same steps. So "
    "that nobody counts twice, the new reading is stored but left out. To use it, swap the two on "
    "the Sequences page.",
    "answer",
)
SAME_ID = ImportNote(
    "For {}, the project already has one with the same id and other steps. Both count. If they "
    "are one answer that an earlier import misread, leave the old one out on the Sequences page.",
    "new sequence",
)
BY_MODEL = ImportNote(
    "Scripts, exports and releases leave out the {}, unless you choose Include again on the "
    "Sequences page.",
    "model-written sequence",
)
REPLACED_VALUE = ImportNote("Replaced {} that the project had otherwise.", "variable value")
KEPT_VALUE = ImportNote(
    "Kept {} that the project has, where the file now has none. To be rid of old values, delete "
    "the variable and add it again.",
    "variable value",
)
REVOKED_VALUE = ImportNote("Deleted {} of people who revoked their consent.", "variable value")
SKIPPED_LINK = ImportNote("Skipped {} to unknown steps.", "link")
SKIPPED_LABEL = ImportNote(SKIPPED_LINK.text, "reference label")
