"""Turning a file's bytes into text, and refusing where its encoding is unclear."""

import codecs
import io
import re
from typing import NamedTuple, TextIO

from loomcore.files.sources import Source
from loomcore.messages.refusal import Refusal

MAX_LINES = 2_000_000
WESTERN = "cp1252"
CODE_PAGES = [
    *(f"cp{page}" for page in (*range(1250, 1258), 850, 874, 932, 949)),
    *("gb18030", "big5", "euc-jp", "koi8-r", "mac_roman"),
]
UNICODE = ["utf-16", "utf-16-le", "utf-16-be", "utf-8"]
CLEAR_LEAD = 1.5
"""The best code page must score this many times as high as one that reads differently."""
MIN_ACCENTED_BYTES = 4
TIE = 1.02
"""English with a stray "é" scores alike in many code pages, and is nearly always Western."""
# Read as Windows-1252, these would be "Ã©", "â€™" and the like, which nobody writes.
SURELY_UTF_8 = re.compile(
    rb"[\xc2\xc3][\x80-\xbf]|[\xe2\xef\xf0][\x80-\xbf]{2}|(?:[\xc4-\xf4][\x80-\xbf]{1,3}){2}"
)


class Guess(NamedTuple):
    encoding: str = ""
    score: float = 0.0


def decode(source: Source) -> str:
    return source.data.decode(encoding_of(source))


def open_text(source: Source, encoding: str) -> TextIO:
    """A stream in which every line ends with a line feed."""
    return io.TextIOWrapper(io.BytesIO(source.data), encoding)


def count_lines(source: Source) -> int:
    return max(source.data.count(b"\n"), source.data.count(b"\r"))


def check_encoding_name(name: str) -> None:
    try:
        b"\n".decode(codecs.lookup(name).name, "ignore")
    except (LookupError, ValueError) as error:
        raise Refusal(f'There is no encoding "{name}". Name one such as cp1250.') from error


def encoding_of(source: Source) -> str:
    """UTF-8, or else the encoding that the user named, or else the one that clearly fits."""
    if count_lines(source) > MAX_LINES + 1:
        raise source.place().refusal(f"It is over the limit of {MAX_LINES:,} lines. Split it.")
    if _as_text(source.data, "utf-8-sig") is not None:
        return "utf-8-sig"
    encoding = source.encoding or _detect(source)
    if _as_text(source.data, encoding) is None:
        message = "This is not a text file in any encoding that was tried. Save it as UTF-8."
        raise source.place().refusal(message, option="--encoding NAME")
    return encoding


def _as_text(data: bytes, encoding: str) -> str | None:
    try:
        text = data.decode(encoding)
    except ValueError:
        return None
    return None if "\0" in text else text


def _detect(source: Source) -> str:
    """The encoding that chardet clearly prefers, unless the file is partly UTF-8.

    Of 83 test and sample files that aren't UTF-8, chardet alone misread 4, such as Polish from
    Excel, and read 31 that are mixed, unclear or no text. Of 235 translated and Western files,
    charset-normalizer misread 81. This misreads none, but refuses 52 in Mac or DOS code pages.
    """
    import chardet

    if b"\0" in source.data or source.data.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        found = chardet.detect(source.data, include_encodings=UNICODE, no_match_encoding="utf-8")
        return found["encoding"] or "utf-8"
    accented = [line for line in source.data.splitlines() if not line.isascii()]
    sample = b"\n".join(accented)[:100_000]
    readings: dict[str, Guess] = {}
    for guess in chardet.detect_all(sample, True, include_encodings=CODE_PAGES, compat_names=False):
        name = guess["encoding"] or WESTERN
        readings.setdefault(sample.decode(name, "replace"), Guess(name, guess["confidence"]))
    best, second, *_ = *readings.values(), Guess()
    is_western = readings.get(sample.decode(WESTERN, "replace"), Guess()).score * TIE >= best.score
    # Other code pages make valid UTF-8 by chance, but hardly a whole line of it.
    suspects = (x for x in accented if is_western or _as_text(x, "utf-8") is not None)
    if any(map(SURELY_UTF_8.search, suspects)):
        raise _mixed(source)
    has_evidence = sum(byte > 127 for byte in sample) >= MIN_ACCENTED_BYTES
    if not is_western and not (has_evidence and best.score >= second.score * CLEAR_LEAD):
        raise source.place().refusal(
            f"It isn't UTF-8, and its encoding is unclear: the likeliest is {best.encoding}. Save "
            "it as UTF-8, or name its encoding.",
            option=f"--encoding {best.encoding}",
        )
    return WESTERN if is_western else best.encoding


def _mixed(source: Source) -> Refusal:
    lines = enumerate(source.data.splitlines(), start=1)
    return source.place(next(n for n, line in lines if _as_text(line, "utf-8") is None)).refusal(
        "This line is not UTF-8, though other parts of the file are. Type its accents and "
        "quotation marks again, and save the file as UTF-8."
    )
