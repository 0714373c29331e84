"""The dataset card of a release, which says what it holds and how that was collected."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import version
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import yaml
from django.db.models import Count, Sum
from django.template.loader import render_to_string

from acquisition.corpus.identity import steps_digest
from acquisition.corpus.records import MODEL_WRITTEN
from acquisition.corpus.variables import variable_key
from acquisition.formats.reading import read_corpus
from acquisition.models import Campaign, Scenario, SequenceOrigin, StoryOrigin, Wording
from acquisition.services.campaigns.progress import duration, provenance
from acquisition.services.campaigns.wordings import model_translated
from acquisition.services.languages import UNKNOWN, languages_of
from alignment.models import ScriptVersion
from alignment.script.structure import Script
from alignment.services.history import load_history
from alignment.services.versions import approved_version
from loomcore.language.languages import MIN_OTHERS, SEVERAL, base_of, language_name, language_of
from loomcore.language.parser import MODEL, VERSION
from prediction.services.drafts import models_behind
from scriptloom.exports.release.dataset import Dataset
from scriptloom.exports.selection import Selection
from scriptloom.models import Release
from textmapping.formats.reading import read_stories
from textmapping.services.model_labels import count_by_model

SAMPLE = Path(__file__).parents[2] / "sample"
SLIPS = 0.05

Row = dict[str, Any]


def count_contents(selection: Selection) -> dict[str, int]:
    return {
        "scenario": len(selection.scenarios),
        "sequence": selection.sequences.count(),
        "step": selection.steps.count(),
        "story": selection.stories.count(),
    }


def dataset_card(
    release: Release,
    selection: Selection,
    versions: Mapping[Scenario, ScriptVersion | None],
    datasets: list[Dataset],
    parts: Mapping[str, str],
) -> str:
    languages = _languages(selection, versions)
    metadata = {
        "pretty_name": release.title,
        "license": release.licence,
        "language": languages,
        "tags": ["script-knowledge"],
        "configs": [one.config | {"default": one is datasets[0]} for one in datasets],
        "dataset_info": [one.info for one in datasets],
    }
    stories = selection.stories
    context = {
        "metadata": yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True).strip(),
        "release": release,
        "title": _inline(release.title),
        "citation": _block(_citation(release)),
        "scriptloom": version("scriptloom"),
        "languages": [language_name(tag) for tag in languages],
        "counts": count_contents(selection),
        "imported": selection.sequences.filter(origin=SequenceOrigin.IMPORT).count(),
        "model_written": selection.sequences.filter(origin=SequenceOrigin.MODEL).count(),
        "drafted_by": _inline(", ".join(models_behind(selection.sequences))),
        "model_stories": stories.filter(key__istartswith=MODEL_WRITTEN).count(),
        "sample": _count_sample(selection),
        "imported_stories": stories.filter(origin=StoryOrigin.IMPORT).count(),
        "unmapped": stories.filter(mapping__version=None).count(),
        "reference_labels": selection.steps.exclude(reference_event="").count(),
        "scenarios": [
            _scenario(x, stored, selection.script_of(x)) for x, stored in versions.items()
        ],
        "campaigns": list(_campaigns(selection)),
        "mentions": stories.aggregate(
            all=Sum("mapping__mention_count", default=0),
            confirmed=Sum("mapping__confirmed_count", default=0),
            references=Count("reference"),
        ),
        "story_models": {_inline(name): n for name, n in count_by_model(stories).items()},
        "parser": f"{MODEL} {VERSION}",
        "variables": [_inline(name) for name in release.variables],
        "datasets": datasets,
        "parts": parts,
    }
    return re.sub(r"\n{3,}", "\n\n", render_to_string("scriptloom/dataset_card.md", context))


def _languages(selection: Selection, scenarios: Iterable[Scenario]) -> list[str]:
    """The languages of the sequences and stories, as the ISO 639 codes that hubs take."""
    tags: set[str] = set()
    for scenario, language in languages_of(scenarios).items():
        if language.tag == SEVERAL:
            steps = selection.steps.filter(sequence__scenario=scenario)
            rows = steps.order_by("sequence", "position").values_list("sequence", "text")
            groups = groupby(rows.iterator(), itemgetter(0))
            tags |= _languages_among(" ".join(text for _, text in some) for _, some in groups)
        elif language != UNKNOWN:
            tags.add(base_of(language.tag))
    tags |= _languages_among(selection.stories.values_list("text", flat=True).iterator())
    return sorted(tags)


def _languages_among(texts: Iterable[str]) -> set[str]:
    """A language that is found only once among many may be the detector's slip."""
    found = Counter(filter(None, map(language_of, texts)))
    return {tag for tag, n in found.items() if n >= MIN_OTHERS or n > SLIPS * found.total()}


def _scenario(scenario: Scenario, stored: ScriptVersion | None, script: Script | None) -> Row:
    row: Row = {
        "name": _inline(scenario.name),
        "sequences": scenario.sequences.filter(included=True).count(),
    }
    if stored and script:
        decisions = load_history(scenario, None).until(stored.decision_number).in_force
        settings = {name: _inline(str(value)) for name, value in stored.provenance.items()}
        row |= settings | {"version": stored, "decisions": len(decisions)}
        row["language"] = language_name(script.language)
        row |= {"tracks": len(script.tracks), "scenes": len(script.scenes)}
        row["is_approved"] = stored == approved_version(scenario)
    return row


def _campaigns(selection: Selection) -> Iterator[Row]:
    campaigns = Campaign.objects.filter(scenarios__in=selection.scenarios).distinct().order_by("id")
    for campaign in campaigns:
        if (facts := provenance(campaign)).answers:
            wordings = [
                {name: _block(one.texts[name]) for name in ("instructions", "example", "consent")}
                | {"terms": one.terms, "language": language_name(one.language)}
                | {"questions": _questions(one, selection.variables or ())}
                | {"is_model_translated": bool(model_translated(one, campaign.task))}
                for one in facts.wordings
            ]
            yield {
                "name": _inline(facts.name),
                "facts": facts,
                "time": duration(facts.median_seconds) if facts.median_seconds else None,
                "wordings": wordings,
            }


def _questions(wording: Wording, variables: Iterable[str]) -> list[str]:
    """The questions behind the published variables, as they were asked."""
    published = set(map(variable_key, variables))
    asked = (one for one in wording.questions if variable_key(one.name) in published)
    return [_inline(f"{one.name}: {wording.texts[one.key]}") for one in asked]


def _citation(release: Release) -> str:
    fields = {
        "title": release.title,
        "author": release.authors,
        "year": str(release.date.year),
        "note": f"Version {release.version}",
    }
    key = re.sub(r"[^a-z0-9]+", "-", f"{release.title} {release.version}".lower()).strip("-")
    lines = [f"  {name} = {{{_tex(value)}}}," for name, value in fields.items() if value]
    return "\n".join([f"@misc{{{key},", *lines, "}"])


def _tex(text: str) -> str:
    return re.sub(r"([&%$#_{}])", r"\\\1", " ".join(text.replace("\\", "/").split()))


def _inline(text: str) -> str:
    """Escape text so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))


def _block(text: str) -> str:
    return textwrap.indent(text, "    ")


def _count_sample(selection: Selection) -> dict[str, int]:
    """Count the model-written sample's sequences and stories. Only their text tells them apart."""
    sequences = selection.sequences.filter(origin=SequenceOrigin.IMPORT)
    stories = selection.stories.filter(origin=StoryOrigin.IMPORT)
    digests, texts = _sample()
    letters = map(_without_spaces, stories.values_list("text", flat=True).iterator())
    return {
        "sequence": sequences.filter(digest__in=digests).count(),
        "story": sum(text in texts for text in letters),
    }


@cache
def _sample() -> tuple[list[str], set[str]]:
    return (
        [steps_digest(one.steps) for one in read_corpus(sorted(SAMPLE.glob("*.csv"))).sequences],
        {_without_spaces(one.text) for one in read_stories([SAMPLE / "stories.jsonl"])},
    )


def _without_spaces(text: str) -> str:
    """Drop all spaces, since InScript's format puts them between all tokens."""
    return "".join(text.split())
