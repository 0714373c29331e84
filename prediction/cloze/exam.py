"""Putting the cloze tests to a model. docs/prediction-models.md defines each measure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from loomcore.messages.progress import Progress, no_progress, part_of
from loomcore.messages.refusal import Refusal
from prediction.chains.events import Narrative, Slot, StoryEvent, event_of
from prediction.chains.gaps import Query, query_between, without_nouns_of
from prediction.cloze import measures
from prediction.cloze.measures import TIE, DocumentSums, ScoreEstimate, rank_answer
from prediction.cloze.questions import SEQUENCE_LENGTH, ClozeQuestion, Distractors, questions_of
from prediction.cloze.story_cloze import Ending
from prediction.predictors.interface import Predictor, Scores

RECALL_AT = (1, 10, 25, 50)
SENTENCES_A_DOCUMENT = 3

Marks = Iterator[tuple[str, float]]


class Exam:
    """The questions of all cloze tests on some documents, which are the same for every model."""

    def __init__(
        self,
        train: Sequence[Narrative],
        test: Sequence[Narrative],
        endings: Sequence[tuple[Ending, Ending]] = (),
        seed: int = 0,
    ) -> None:
        self.train, self.endings, self.seed = train, endings, seed
        if not any(narrative.chains() for narrative in train):
            raise Refusal("The training texts tell no event that anyone takes part in.")
        self.distractors = Distractors(train)
        asked = (questions_of(narrative, self.distractors, seed) for narrative in test)
        self.documents = [questions for questions in asked if questions]
        if not self.documents:
            raise Refusal("No one in the test texts takes part in two events. Give longer ones.")

    @cached_property
    def last_rank(self) -> int:
        """The rank of an event that a model can't predict. It is the same for all models."""
        return 1 + len({x for one in self.train for chain in one.chains() for x in chain.slots})

    def results(
        self, model: Predictor, progress: Progress = no_progress
    ) -> dict[str, ScoreEstimate]:
        tallies: dict[str, DocumentSums] = defaultdict(DocumentSums)
        examinee, stage = Examinee(self, model), f"Testing {model.name}"
        middle = 0.8 if self.endings else 1.0
        for number, questions in enumerate(self.documents):
            part_of(progress, 0, middle)(number / len(self.documents), stage)
            for name, mark in examinee.marks(questions):
                tallies[name].add(number, mark)
            for name, guess, truth in examinee.sentences(questions[0]):
                sums = tallies.setdefault(name, DocumentSums(measures.bleu))
                sums.add(number, measures.bleu_counts(guess, truth))
        for number, pair in enumerate(self.endings):
            part_of(progress, middle, 1)(number / len(self.endings), stage)
            tallies["story_cloze"].add(number, examinee.ending(*pair))
        return {name: tally.estimate(self.seed) for name, tally in tallies.items()}


class Examinee:
    """Puts an exam's questions to one model, and marks its answers."""

    def __init__(self, exam: Exam, model: Predictor) -> None:
        self.exam, self.model = exam, model

    def marks(self, questions: Sequence[ClozeQuestion]) -> Marks:
        for question in questions:
            yield from self._in_the_gap(question)
            if question is not questions[0]:
                yield from self._what_next(question)
            yield "no_sentence_recall_at_25", self._without_its_sentence(question)
        yield from self._in_a_row(questions[:SEQUENCE_LENGTH])

    def sentences(self, question: ClozeQuestion) -> Iterator[tuple[str, str, str]]:
        """Yield guesses with the true sentences. An event model guesses its likeliest event."""
        told = question.narrative.sentences
        places = np.linspace(1, len(told) - 1, SENTENCES_A_DOCUMENT).round() if told[1:] else ()
        for place in sorted(set(map(int, places))):
            whole = query_between(question.narrative, place, question.protagonist)
            query = replace(whole, after=(), sentences_after=())
            guess = self.model.predict_text(query)
            if guess is None:
                guess = f"{self._likeliest(query, self.model.score_all(query))}."
            yield "bleu", guess, told[place]
            yield "bleu_copy", told[place - 1], told[place]

    def ending(self, right: Ending, wrong: Ending) -> float:
        first, second = (
            self.model.score_ending(one.query, one.events, one.sentence) for one in (right, wrong)
        )
        return 0.5 if first == second or abs(first - second) <= TIE else float(first > second)

    def _in_the_gap(self, question: ClozeQuestion) -> Marks:
        query = question.query(with_after=True)
        scores = self.model.score_all(query)
        found = rank_answer(scores, self.model.numbers.get(question.answer))
        yield from ((f"recall_at_{places}", found.within(places)) for places in RECALL_AT)
        yield "average_rank", found.rank(self.exam.last_rank)
        truth = question.narrative.events[question.place]
        guess = self._likeliest(query, scores)
        yield "partial_credit", measures.partial_credit(guess, truth, question.protagonist)
        yield "adversarial", rank_answer(self._choices(scores, question.slots[:2]), 0).within(1)

    def _what_next(self, question: ClozeQuestion) -> Marks:
        query = question.query(with_after=False)
        scores = self.model.score_all(query)
        found = rank_answer(scores, self.model.numbers.get(question.answer))
        yield "next_recall_at_25", found.within(25)
        yield "mcnc", rank_answer(self._choices(scores, question.slots), 0).within(1)
        scores = self.model.score(query, question.with_arguments(query.protagonist_argument))
        yield "mcnc_arguments", rank_answer(self._fair(scores, question.slots), 0).within(1)

    def _without_its_sentence(self, question: ClozeQuestion) -> float:
        """Hide the gap's whole sentence, since "I decided" hints that an infinitive follows."""
        query = question.query(with_after=True)
        sentence = question.narrative.events[question.place].sentence
        before, after = (
            tuple(event for event in side if event.sentence != sentence)
            for side in (query.before, query.after)
        )
        scores = self.model.score_all(replace(query, before=before, after=after))
        return rank_answer(scores, self.model.numbers.get(question.answer)).within(25)

    def _in_a_row(self, questions: Sequence[ClozeQuestion]) -> Marks:
        """Mark a run of choices, given only the first event, or the first and the last."""
        if len(questions) == SEQUENCE_LENGTH:
            yield from (("mcns", mark) for mark in self._fill(questions[0], questions[1:], ()))
            last = (_given(questions[-1], questions[1:-1]),)
            yield from (("mcne", mark) for mark in self._fill(questions[0], questions[1:-1], last))

    def _fill(
        self, first: ClozeQuestion, blanks: Sequence[ClozeQuestion], after: tuple[StoryEvent, ...]
    ) -> Iterator[float]:
        """Fill the blanks from left to right, each after the model's own earlier choices."""
        query = Query((_given(first, blanks),), after, first.protagonist)
        for blank in blanks:
            scores = self._choices(self.model.score_all(query), blank.slots)
            yield rank_answer(scores, 0).within(1)
            # Not the first of equals, which is the right one.
            best = min(
                x for x, y in zip(blank.slots, scores, strict=True) if y >= max(scores) - TIE
            )
            chosen = event_of(best, query.protagonist_argument)
            query = replace(query, before=(*query.before, chosen))

    def _likeliest(self, query: Query, scores: Scores) -> StoryEvent:
        return self.model.complete(query, [self.model.vocabulary[int(scores.argmax())]])[0]

    def _choices(self, scores: Scores, slots: Sequence[Slot]) -> Scores:
        numbers = (self.model.numbers.get(slot) for slot in slots)
        return self._fair(np.array([-np.inf if n is None else scores[n] for n in numbers]), slots)

    def _fair(self, scores: Scores, slots: Sequence[Slot]) -> Scores:
        """Divide probabilities by the slots' frequencies, since distractors are drawn by those.

        The frequencies are the model's own, where it has any. PMI has divided by them already.
        """
        if not self.model.gives_probabilities:
            return scores
        if (usual := self.model.usual) is None:
            return np.asarray(scores - list(map(self.exam.distractors.log_frequency, slots)))
        return np.asarray(scores - np.log(usual[[self.model.numbers.get(x, 0) for x in slots]]))


def _given(question: ClozeQuestion, blanks: Sequence[ClozeQuestion]) -> StoryEvent:
    """Return the question's event, without any noun that only a blank's clause holds."""
    event = question.narrative.events[question.place]
    for blank in blanks:
        event = without_nouns_of(blank.narrative.events[blank.place], event)
    return event
