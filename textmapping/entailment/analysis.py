"""The paper's analysis of how often each label occurs in labelled stories, and its bar chart."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, NamedTuple

from lxml import etree

from loomcore.messages.refusal import Refusal
from textmapping.entailment import labels
from textmapping.entailment.annotator import TASK, Annotator
from textmapping.entailment.evidence import Entailment
from textmapping.entailment.frames import frame_reader
from textmapping.entailment.labels import ClauseLabel, WordLabel, display_name
from textmapping.stories.english import english_only
from textmapping.stories.mentions import EventMention, MappedStory
from textmapping.stories.parsing import parse_stories

Shares = dict[str, float]

NAMESPACE = "http://www.w3.org/2000/svg"
MARGIN, TOP, ROW, BAR = 20, 92, 26, 16
PANEL_WIDTH, NAME_WIDTH, FULL_BAR = 360, 122, 160
INK, FAINT, OURS, THEIRS = "#1f2937", "#6b7280", "#4f6bdc", "#d9730d"
TITLES = {"verb": "Verbs", "participant": "Aligned participants", "clause": "Clauses"}


class LabelledMention(NamedTuple):
    story: MappedStory
    mention: EventMention
    entailment: Entailment
    identity_with_one_step: float
    """The chance that its verb is identical to that of a random step of its event."""


@dataclass(frozen=True)
class Analysis:
    labelled: Sequence[LabelledMention]
    skipped: int
    """How many mentions have a type that is no event of the script."""

    @property
    def verb(self) -> Shares:
        return _shares((one.entailment.verb.label for one in self.labelled), labels.VERB_LABELS)

    @property
    def participant(self) -> Shares:
        """The shares among the aligned participants alone, as in the paper's Table 1."""
        return _shares(self._participant_labels(), labels.ALIGNED_LABELS)

    @property
    def participant_with_unaligned(self) -> Shares:
        return _shares(self._participant_labels(), labels.PARTICIPANT_LABELS)

    @property
    def clause(self) -> Shares:
        return _shares((one.entailment.clause for one in self.labelled), tuple(ClauseLabel))

    @property
    def verb_identity_one_description(self) -> float:
        """The share of identical verbs against one step. The paper drew one; this is the mean."""
        return fmean(one.identity_with_one_step for one in self.labelled)

    def to_json(self) -> dict[str, Any]:
        return {
            "verb": self.verb,
            "participant": self.participant,
            "clause": self.clause,
            "verb_identity_one_description": self.verb_identity_one_description,
            "participant_with_unaligned": self.participant_with_unaligned,
            "mentions": len(self.labelled),
            "skipped_mentions": self.skipped,
        }

    def _participant_labels(self) -> Iterator[WordLabel]:
        return (pair.label for one in self.labelled for pair in one.entailment.participants)


def analyse(annotator: Annotator, stories: Sequence[MappedStory]) -> Analysis:
    stories = english_only(TASK, stories)
    types = [one.type for story in stories for one in story.events if one.type]
    if not types:
        raise Refusal(
            "The stories have no typed event mentions. Give InScript files, or JSON Lines with "
            "mentions."
        )
    if annotator.events.isdisjoint(types):
        raise Refusal(
            f"The stories' event types, such as \"{types[0]}\", are not the script's. "
            "Give the script that they were labelled with."
        )
    labelled = [one for story in with_parses(stories) for one in _labelled(annotator, story)]
    return Analysis(labelled, len(types) - len(labelled))


def with_parses(stories: Sequence[MappedStory]) -> list[MappedStory]:
    parses = parse_stories(one.story for one in stories if one.parse is None)
    return [one if one.parse else replace(one, parse=next(parses)) for one in stories]


def _labelled(annotator: Annotator, story: MappedStory) -> Iterator[LabelledMention]:
    reader = frame_reader(story)
    for mention in annotator.annotate(story).events:
        if mention.entailment and mention.type in annotator.events:
            chance = annotator.identity_with_one_step(reader, mention)
            yield LabelledMention(story, mention, Entailment.from_json(mention.entailment), chance)


def _shares(given: Iterable[str], shown: Sequence[str]) -> Shares:
    counts = Counter(label for label in given if label in shown)
    return {str(label): counts[label] / max(counts.total(), 1) for label in shown}


def panels(analysis: Analysis) -> dict[str, Shares]:
    return {"verb": analysis.verb, "participant": analysis.participant, "clause": analysis.clause}


def draw_shares(analysis: Analysis, title: str, paper: Mapping[str, Shares] | None = None) -> bytes:
    """Draws the chart. `paper` holds shares to mark beside ours, under the keys of `TITLES`."""
    shown = panels(analysis)
    width, height = 2 * MARGIN + len(shown) * PANEL_WIDTH, TOP + ROW * max(map(len, shown.values()))
    size = {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    svg = etree.Element(f"{{{NAMESPACE}}}svg", size, nsmap={None: NAMESPACE})  # type: ignore[dict-item]
    svg.attrib.update({"role": "img", "font-family": "sans-serif", "font-size": "12"})
    _add(svg, "title", title)
    _add(svg, "rect", width=width, height=height, fill="white")
    _add(svg, "text", title, x=MARGIN, y=28, fill=INK, font_size=16, font_weight="bold")
    legend = f"Share of each label, over {len(analysis.labelled):,} event mentions."
    legend += " Orange marks show the paper's shares, where it gives them." if paper else ""
    _add(svg, "text", legend, x=MARGIN, y=47, fill=FAINT)
    for column, (name, shares) in enumerate(shown.items()):
        panel = _add(svg, "g", transform=f"translate({MARGIN + column * PANEL_WIDTH} {TOP})")
        _add(panel, "text", TITLES[name], y=-14, fill=INK, font_size=13, font_weight="bold")
        for row, (label, share) in enumerate(shares.items()):
            _add_row(panel, row * ROW, label, share, (paper or {}).get(name, {}).get(label))
    return etree.tostring(svg, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _add_row(panel: etree._Element, y: int, label: str, share: float, mark: float | None) -> None:
    baseline = y + BAR - 4
    _add(panel, "text", display_name(label), y=baseline, fill=INK)
    _add(panel, "rect", x=NAME_WIDTH, y=y, width=round(share * FULL_BAR, 1), height=BAR, fill=OURS)
    after = round(NAME_WIDTH + max(share, mark or 0) * FULL_BAR + 6)
    figure = _add(panel, "text", f"{share:.0%}", x=after, y=baseline, fill=INK)
    if mark is not None:
        x = round(NAME_WIDTH + mark * FULL_BAR - 1, 1)
        _add(panel, "rect", x=x, y=y - 3, width=2, height=BAR + 6, fill=THEIRS)
        _add(figure, "tspan", f"{mark:.0%}", dx=5, fill=THEIRS)


def _add(
    parent: etree._Element, tag: str, text: str | None = None, **attributes: str | float
) -> etree._Element:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    element = etree.SubElement(parent, f"{{{NAMESPACE}}}{tag}", named)
    element.text = text
    return element
