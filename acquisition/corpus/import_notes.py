"""What an import says about the things that it left out, renamed or has doubts about."""

from loomcore.messages.wording import counted

BY_MODEL, REPLACED, ERASED = "model-written sequence", "replaced id", "erased sequence"
ERASED_LINK, MISSED, NEAR_DUPLICATE, SAME_ID = "erased link", "missed", "near-duplicate", "same id"


def replaced_ids_note(number: int, noun: str) -> str:
    return (
        f"Numbered {counted(number, noun)} afresh, in the order of the files, as the ids there "
        "could name people. Only short ids such as 17 or P001 are kept."
    )


def erased_note(number: int, noun: str) -> str:
    return f"Left out {counted(number, noun)} by people who were erased."


def import_note(noun: str, number: int) -> str:
    if noun == REPLACED:
        return replaced_ids_note(number, "sequence")
    if noun in (ERASED, ERASED_LINK):
        return erased_note(number, noun.removeprefix("erased "))
    if noun == NEAR_DUPLICATE:
        return (
            f"The project already has {counted(number, 'answer')} in another reading: the "
            "same id, and nearly the same steps. So that nobody counts twice, the new reading is "
            "stored but left out. To use it, swap the two on the Sequences page."
        )
    if noun == MISSED:
        return (
            f"The project still holds {counted(number, 'sequence')} by people who were erased, as "
            "it didn't have these ids for them before. Erase those people again."
        )
    if noun == SAME_ID:
        return (
            f"For {counted(number, 'new sequence')}, the project already has one with the same id "
            "and other steps. Both count. If they are one answer that an earlier import misread, "
            "leave the old one out on the Sequences page."
        )
    if noun != BY_MODEL:
        return f"Skipped {counted(number, noun)} to unknown steps."
    return (
        f"Scripts, exports and releases leave out the {counted(number, noun)}, unless you choose "
        "Include again on the Sequences page."
    )
