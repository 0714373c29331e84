"""The methods paragraph: what was done to these data, and nothing that wasn't."""

from collections.abc import Iterator
from importlib.metadata import version

from acquisition.corpus.records import is_model_written
from alignment.norms import comparison, reliability, stability
from alignment.norms.report.figures import in_a_list, number, percent
from alignment.norms.script_norms import ScriptNorms
from alignment.script.advice import REVISED_BY, REVISION
from loomcore.language.languages import is_english, language_name
from loomcore.messages.wording import counted

METHOD_NAMES = {
    "default": "its default method, which goes by the steps' meaning and order",
    "msa": "multiple sequence alignment, after Regneri, Koller and Pinkal (2010)",
    "levenshtein": "multiple sequence alignment by edit distance",
    "cluster": "clustering, without regard to order",
}


def methods(norms: ScriptNorms) -> str:
    parts = _sample, _grouping, _corrections, _norms, _stability, _ratings, _comparison
    sentences = [sentence for part in parts for sentence in part(norms)]
    software = f"Scriptloom {version('scriptloom')} and SciPy {version('scipy')}"
    return " ".join([*sentences, f"The analysis used {software}."])


def _sample(norms: ScriptNorms) -> Iterator[str]:
    found, script = norms.summary, norms.script
    yield (
        f'The data are {counted(found.sequences, "sequence")} of steps for "{found.scenario}", '
        f"with {counted(found.steps, 'step')} in all."
    )
    if by_model := sum(map(is_model_written, script.sequence_ids)):
        model = script.provenance.get("language_model", "a language model")
        yield f"Of these sequences, {by_model:,} are model-written, by {model}."
    if found.people < found.sequences:
        yield (
            f"They are by {counted(found.people, 'writer')}, and each writer's sequences were "
            "averaged, so that everyone counts once."
        )
    else:
        yield "Each sequence was taken as one writer's."
    yield from norms.notes
    if not is_english(script.language):
        yield f"The steps were read as {language_name(script.language)}."


def _grouping(norms: ScriptNorms) -> Iterator[str]:
    made, found = norms.script.provenance, norms.summary
    if "encoder" in made and (method := made.get("method")):
        how = METHOD_NAMES.get(str(method), f'the method "{method}"')
        settings = f"granularity {made.get('granularity', 1)}, encoder {made['encoder']}"
        yield f"Scriptloom grouped the steps into events by {how} ({settings})."
    else:
        yield "The steps were already grouped into events."
    if isinstance(links := made.get("links"), int) and links:
        yield f"It took {counted(links, 'crowd link')} between steps as evidence."
    unassigned = f"{counted(found.unassigned, 'step')} ({percent(found.unassigned / found.steps)})"
    yield f"The script has {counted(found.events, 'event')}, and leaves out {unassigned}."


def _corrections(norms: ScriptNorms) -> Iterator[str]:
    made = norms.script.provenance
    if model := made.get(REVISED_BY):
        changes = f" ({made[REVISION]})" if REVISION in made else ""
        yield f"The language model {model} revised it{changes}."
    if (by_hand := norms.corrections) and by_hand.decisions:
        yield (
            f"It holds {counted(by_hand.decisions, 'decision')} by the researchers (edits or given "
            f"labels), and decisions fix the event of {counted(by_hand.steps, 'step')}."
        )
    elif by_hand:
        yield "It was not corrected by hand."


def _norms(norms: ScriptNorms) -> Iterator[str]:
    yield "A writer mentions an event if one of their steps holds it, and a step may hold two."
    yield "Its position is that of the first such step, from 0 (first step) to 1 (last step)."
    yield "Shares have 95% Wilson intervals, and means 95% t intervals."
    yield "Agreement on order is the share of cases in which two writers order two events alike."
    if norms.summary.share_reliability is not None:
        yield (
            "Split-half reliability is the correlation between the halves' figures for the events, "
            f"averaged over {reliability.SPLITS} random splits of the writers and corrected by the "
            "Spearman-Brown formula."
        )


def _stability(norms: ScriptNorms) -> Iterator[str]:
    if norms.stability is not None:
        is_large = norms.summary.steps > stability.MAX_STEPS_IN_A_RUN
        limits = (
            f", from at most {stability.MAX_POOL:,} writers and cut to at most "
            f"{stability.MAX_STEPS_IN_A_RUN:,} steps" * is_large
        )
        yield (
            f'For stability, the method "{stability.Settings.of(norms.script).method}" grouped the '
            f"steps again, with no links, revisions or corrections, in "
            f"{counted(norms.resamples, 'bootstrap resample')} of the writers, with repeats "
            f"dropped{limits}. An event held together in a resample if its steps had a Jaccard "
            f"index of {stability.MIN_OVERLAP} or more with one of the resample's events."
        )


def _ratings(norms: ScriptNorms) -> Iterator[str]:
    for one in norms.ratings:
        yield (
            f"The {one.scale} of {counted(len(one.by_event), 'event')} was rated by "
            f'{counted(one.raters, "person")}, who saw the labels and were asked: "{one.question}".'
        )
        if one.reliability is not None:
            yield f"The split-half reliability of these means is {number(one.reliability)}."


def _comparison(norms: ScriptNorms) -> Iterator[str]:
    if not (found := norms.comparison):
        return
    groups = found.groups
    sizes = [f"{name} (n = {n:,})" for name, n in zip(groups.names, groups.sizes, strict=True)]
    yield f'Within this one script, the writers were compared by "{groups.variable}":'
    yield f"{in_a_list(sizes)}."
    yield from groups.notes
    placed = sum(one.p <= 1 for one in found.positions)
    shuffled = "each writer's groups" if groups.is_paired else "the writers among the groups"
    yield (
        f"The shares of {counted(len(found.shares), 'event')}, the positions of {placed} and the "
        f"orders of {counted(len(found.orders), 'pair')} were tested by {found.shuffles:,} "
        f"permutations of {shuffled}, with the likelihood-ratio statistic for shares and orders "
        "and a Welch-type statistic for positions."
    )
    yield (
        f"A position or order was tested if {comparison.MIN_MENTIONS} writers gave it, and an "
        f"order only if {comparison.MIN_DISSENT} gave the rarer one."
    )
    levels = comparison.SHARE_LEVEL, comparison.POSITION_LEVEL, comparison.ORDER_LEVEL
    spent = in_a_list([f"{100 * comparison.ALPHA * level:g}%" for level in levels])
    yield (
        "The p values were adjusted by Westfall and Young's maximum statistic, so that the chance "
        f"of any false finding is below {percent(comparison.ALPHA)}: {spent} went to the three "
        "kinds of test, and an event's share was weighted by min(pooled share, 0.5) squared."
    )
    yield "The overall test takes the mean of all statistics, with the same weights."
    paired = ", over the writers who give a value in every group" * groups.is_paired
    yield f"Differences have unadjusted 95% square-and-add (Newcombe) intervals{paired}."
