"""The entailment table, which has a row for each pair of words and repeats their clause's label."""

from collections.abc import Iterator, Mapping

from textmapping.entailment.evidence import Entailment
from textmapping.stories.mentions import MappedStory

HEADER = (
    *("scenario", "story", "start", "end", "mention", "sentence"),
    *("event", "event_label", "event_confirmed", "pattern", "clause_label", "clause_confirmed"),
    *("role", "word", "pattern_word", "participant", "word_label", "word_confirmed"),
    *("wordnet_path", "reason", "event_model", "word_model"),
)


def entailment_rows(mapped: MappedStory, labels: Mapping[str, str]) -> Iterator[list[object]]:
    for mention in mapped.events:
        if not (mention.entailment and mapped.parse):
            continue
        found = Entailment.from_json(mention.entailment)
        sentence = next(one for one in mapped.parse.sentences if one.end > mention.start)
        clause = [
            *(mapped.scenario, mapped.story.id, mention.start, mention.end),
            *(mapped.text_of(mention), mapped.story.text[sentence.start : sentence.end]),
            *(found.event, labels.get(found.event), mention.confirmed),
            *(found.outline, found.clause.value, found.confirmed),
        ]
        for index, pair in enumerate(found.words):
            words = "participant" if index else "verb", pair.word, pair.pattern_word
            label = pair.participant, pair.label.value, pair.confirmed
            evidence = " > ".join(pair.path), pair.reason
            yield [*clause, *words, *label, *evidence, mention.model, pair.model]
