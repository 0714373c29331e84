"""Bytes to text."""

import math
import re

from charset_normalizer import from_bytes

from loomcore.files.sources import Source

# The first that fits wins. The library's own ranking reads short files with "€" as cp1252.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Read as Windows-1252, these would be "Ã©", "â€™" and the like, which nobody writes.
SURELY_UTF_8 = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|[\xe2\xef\xf0][\x80-\xbf]{2}|(?:[\xc4-\xf4][\x80-\xbf]{1,3}){2}"
)


def decode(source: Source) -> str:
    matches = from_bytes(
        source.data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if b"\0" not in source.data and (match is None or match.encoding == "cp1252"):
        _refuse_if_mixed(source)
    if match is None or "\0" in (text := str(match)):
        raise source.place().refusal(
            "This is not a text file. Save it as plain text or CSV, in UTF-8."
        )
    return text


def _refuse_if_mixed(source: Source) -> None:
    try:
        source.data.decode()
    except UnicodeDecodeError as error:
        if SURELY_UTF_8.search(source.data):
            line = len(source.data[: error.start + 1].splitlines())
            raise source.place(line).refusal(
                "This line is not UTF-8, though other parts of the file are. Type its accents "
                "and quotation marks again, and save the file as UTF-8."
            ) from error
