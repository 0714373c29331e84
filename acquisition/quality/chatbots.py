"""Flags about text that reads as a chatbot's reply. Those about style need it to be English.

The rules were chosen on the development answers of benchmarks/campaign_chatbots.py.
"""

import re
from collections.abc import Iterator, Sequence
from statistics import mean, pstdev

from acquisition.quality import chatbot_phrases as translated
from acquisition.quality.flags import Flag
from loomcore.language.words import count_words

MARKDOWN = re.compile(
    r"""\*\*\w[^*]*\*\* | (?<![\w*])\*\w[^*]*[\w.!?]\*(?![\w*])  # bold and italics
    | ^\#{1,6}\s\w | ^``` | ^(?:---|\*\*\*)$ | ^\|.+\|$ | ^>\s\w  # headings, code, tables
    | [\w.]\s?\[\d{1,2}\] | \]\(https?:                          # citations and links
    """,
    re.VERBOSE,
)
GREETING = re.compile(
    r"""^(?:certainly|sure(?:\ thing)?|of\ course|absolutely|no\ problem|got\ it)\s*[!.\u2014]
    | ^(?:great|good)\ question | \bI(?:'d\ be\ happy|'d\ be\ glad|\ can|'m\ happy)\ (?:to\ )?help
    | (?:^|[,!.\u2014]\s*)(?:here(?:'s|\ is|\ are)|below\ (?:is|are))\ .{0,60}
      \b(?:steps?|story|guide|list|breakdown|version|sequence|outline|description|example)\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
PARTING = re.compile(
    r"""(?:^|[.!?,]\ |just\ |please\ )let\ me\ know\b | ^would\ you\ like\ .*\?
    | (?:^|[.!]\ )(?:would\ you\ like|(?:do\ you\ )?want)\ me\ to\b[^.]*\?
    | \bif\ you(?:'d|\ would)?\ (?:like|want|need|tell\ me).{0,60}\bI\ can\b
    | \bI\ can\ (?:also\ )?(?:make\ it|shorten|lengthen|adjust|adapt|expand|rewrite|simplify)\b
    | \bhope\ (?:this|that)\ helps | \bfeel\ free\ to\ (?:ask|adjust|adapt|reword|modify)
    | \bword\ count\b | \b\d{3}\ words\b | ^\W*(?:note|(?:pro\ )?tip):
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A story may well hold any of these, but a step doesn't.
BEFORE_STEPS = re.compile(
    r"""(?:\s\S+){3}:$ | .{6}\uff1a$ | ^(?:sure|okay|alright|certainly|of\ course), | !\s+\w
    | \bhere(?:'s|\ is|\ are)\b | \b(?:these|following|usual|typical)\ steps\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
AFTER_STEPS = re.compile(
    r"""(?:\s\S+){3}[?\uff1f]\W*$ | \bthese\ steps\b | \bsteps\ (?:may|can|might)\ vary
    | ^(?:and\ )?(?:that's\ (?:it|all)|there\ you\ (?:go|have\ it)) | ^(?:good\ luck|happy\ \w+ing)!
    | !\s*[\u2600-\u27bf\U0001f300-\U0001faff]
    """,
    re.VERBOSE | re.IGNORECASE,
)
ABOUT_ITSELF = re.compile(
    r"\b(?:(?:as an|use|using|without) AI|AI (?:tools?|assistant|model)|language model|ChatGPT)\b"
)
LIST_TITLE = re.compile(r"\W*(?:how to|(?:the )?(?:usual |typical )?steps (?:for|to|of))\b", re.I)
GERUND = re.compile(r"[A-Z]\w*[aeiouy]\w*ing\b")
LABELLED = re.compile(r"(?!Step \d)[^\W\d][^:.]{1,40}(?::| [\u2013\u2014]) \w+ \w+")
EMOJI_FIRST = re.compile(r"[\u2600-\u27bf\U0001f300-\U0001faff]")
EM_DASH = re.compile(r"\w ?\u2014 ?\w")
MANUAL_WORDS = re.compile(
    r"\b(?:ensur|thoroughly|designated|appropriate|adequate|securely|e\.g\.|as needed|if applicable"
    r"|such as|optional|residue|evenly|typically|preferred|suitable|to prevent|to avoid)"
)
STORYBOOK_WORDS = re.compile(
    r"\b(?:one (?:sunny|bright|rainy|chilly|warm|cold)|once upon|couldn't help but|from that day"
    r"|filled the (?:air|room|kitchen|house)|(?:felt|feeling) (?:so |very )?proud|adventure"
    r"|i (?:learned|realized) that|and that(?:'s| is) how|and guess what|(?:a big |a )smile|smiled"
    r"|softly|gently|carefully|cozy|sparkl|golden|shiny|fluffy|gigg|just like (?:that|a)\b)"
)
SENTENCE_ENDS = tuple(".!?…\"”')。」』»\uff01\uff1f\uff09\u061f\u0964“")
MIN_EM_DASHES = 2
MIN_TELLING_WORDS = 3
MAX_TITLE_WORDS = 10
ARTICLE = re.compile(r"\b(?:the|an?|your|it|them|some|any|each)\b", re.IGNORECASE)
NO_COMMAND = re.compile(r"^(?:The|You|When|Once|After|If)\b|\b(?:I|[Mm]y)\b")
LONG_STEP_WORDS = 6
MIN_SHARE_WITH_ARTICLE = 0.8
MAX_SPREAD = 0.3
"""The standard deviation of the steps' lengths, as a share of their mean."""
# "Don't" and "ice-cold" count once, and so does InScript's "do n't".
WORD = re.compile(r"(?<![\w'])(?!n't)\w[\w'-]*")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
FILLER = re.compile(
    r"\b(?:because|really|usually|also|very|would|should|will|able to|decided|needed|went to"
    r"|started|proceeded|so that|in order|as well|a lot|etc|got|which|since|once)\b",
    re.IGNORECASE,
)
MAX_MEAN_SENTENCE_WORDS = 12
MAX_SENTENCE_WORDS = 24
MAX_SHARE_OF_FILLERS = 0.015
MIN_SHARE_OF_ANDS = 0.04
MIN_SENTENCES = 5


def flag_chatbot(lines: Sequence[str], *, is_story: bool, is_english: bool = True) -> list[Flag]:
    """The flags for an answer's `lines`, which are its steps or a story's paragraphs."""
    lines = [line.replace("\u2019", "'") for line in map(str.strip, lines) if line]
    if not lines:
        return []
    flags = []
    if framing := list(_framing(lines, is_story)):
        flags.append(Flag("chat framing", " ".join(framing), 2))
    if any(map(MARKDOWN.search, lines)):
        flags.append(Flag("markdown", "It has markup that chatbots write, such as **bold**.", 2))
    if not flags and (habits := list(_habits(lines, is_story, is_english))):
        flags.append(Flag("chatbot style", " ".join(habits), 1))
    return flags


def is_polished_list(steps: Sequence[str]) -> bool:
    """Whether the steps are even and full, where people would drop articles or vary in length."""
    if not all(step[0].isupper() and step.endswith(".") for step in steps):
        return False
    lengths = [len(step.split()) for step in steps]
    if min(lengths) >= LONG_STEP_WORDS and max(lengths) <= 2 * min(lengths):
        return True
    return (
        pstdev(lengths) <= MAX_SPREAD * mean(lengths)
        and mean(bool(ARTICLE.search(step)) for step in steps) >= MIN_SHARE_WITH_ARTICLE
        and not any(map(NO_COMMAND.search, steps))
    )


def is_polished_story(text: str) -> bool:
    """Whether the story strings actions together in short sentences, where people would digress."""
    sentences = [words for one in SENTENCE_END.split(text) if (words := WORD.findall(one))]
    if len(sentences) < MIN_SENTENCES:
        return False
    lengths = list(map(len, sentences))
    return (
        mean(lengths) <= MAX_MEAN_SENTENCE_WORDS
        and max(lengths) <= MAX_SENTENCE_WORDS
        and len(FILLER.findall(text)) <= MAX_SHARE_OF_FILLERS * sum(lengths)
        and sum(words.count("and") for words in sentences) >= MIN_SHARE_OF_ANDS * sum(lengths)
    )


def _framing(lines: Sequence[str], is_story: bool) -> Iterator[str]:
    greets = GREETING.search(lines[0]) or translated.OPENING.search(lines[0])
    if greets or (not is_story and BEFORE_STEPS.search(lines[0])):
        yield "It opens as a reply in a chat does."
    parts = any(one.search(line) for one in (PARTING, translated.ENDING) for line in lines[-2:])
    if parts or (not is_story and AFTER_STEPS.search(lines[-1])):
        yield "It ends with an offer or a remark to the reader."
    if any(one.search(line) for one in (ABOUT_ITSELF, translated.ABOUT_ITSELF) for line in lines):
        yield "It speaks of AI."


def _habits(lines: Sequence[str], is_story: bool, is_english: bool) -> Iterator[str]:
    """The signs of a reply that was copied without its markup. People do these things too."""
    text = "\n".join(lines)
    if (is_story or is_english) and _has_title(lines, is_story):
        yield "It starts with a title."
    if sum(bool(LABELLED.match(line)) for line in lines) > max(len(lines) / 2, 2):
        yield "Most lines are a label and its explanation."
    if sum(bool(EMOJI_FIRST.match(line)) for line in lines) > len(lines) / 2:
        yield "Most lines start with an emoji."
    if not is_english:  # Capitals, dashes and long steps mean other things elsewhere.
        return
    if not is_story and is_polished_list(lines):
        yield "Every step is a full, punctuated sentence, and all are of about one length."
    if is_story and is_polished_story(text):
        yield "It is a string of actions in short sentences, with hardly an aside."
    if len(EM_DASH.findall(text)) >= MIN_EM_DASHES:
        yield "It uses long dashes."
    telling, kind = (STORYBOOK_WORDS, "storybook") if is_story else (MANUAL_WORDS, "manual")
    if len(set(telling.findall(text.lower()))) >= MIN_TELLING_WORDS:
        yield f"It has many stock words of a {kind}."


def _has_title(lines: Sequence[str], is_story: bool) -> bool:
    first, *rest = lines
    if not rest or first.endswith(SENTENCE_ENDS) or count_words(first) > MAX_TITLE_WORDS:
        return False
    if is_story or LIST_TITLE.match(first):
        return True
    if all(line.endswith(".") for line in rest) and (GERUND.match(first) or _in_title_case(first)):
        return True
    return _in_title_case(first) and sum(map(_in_title_case, rest)) < len(rest) / 2


def _in_title_case(line: str) -> bool:
    words = re.findall(r"[^\W\d]+(?:'\w+)?", line)
    long_words = [word for word in words if len(word) > 3]
    return len(words) > 2 and len(long_words) > 1 and all(word[0].isupper() for word in long_words)
