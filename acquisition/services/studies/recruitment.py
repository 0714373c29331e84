"""Publishing, pausing and stopping a study and adding places, so that nobody is turned away."""

from collections.abc import Callable
from functools import partial

from acquisition.models import Campaign, ProlificStudy, SpendingKind
from acquisition.prolific.client import ProlificClient, StudyAction
from acquisition.prolific.rules import StudyStatus
from acquisition.prolific.transport import NotDone, ProlificFailure
from acquisition.services.campaigns import setup
from acquisition.services.campaigns.costs import money
from acquisition.services.studies import terms
from acquisition.services.studies.access import connect, find_study, study_of
from acquisition.services.studies.checks import catch_up, check, schedule_poll, sync
from acquisition.services.studies.spendings import Charge, Quote, next_turn
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

RESULTS: dict[StudyAction, tuple[str, ...]] = {
    "PAUSE": (StudyStatus.PAUSED,),
    "START": (StudyStatus.ACTIVE,),
    "STOP": (StudyStatus.AWAITING_REVIEW, StudyStatus.COMPLETED),
}


def quote_publishing(campaign: Campaign) -> Quote:
    terms.require_public_link(campaign)
    check(study := study_of(campaign))
    if not study.is_draft:
        raise Refusal(f"The study has been published, and is {study.shown_status.lower()}.")
    if found := terms.disagreements(study):
        raise Refusal(f"{' '.join(found)} Update the draft, or take Prolific's settings.")
    notes = ["Prolific sets the money aside now. The campaign opens, and people come at once."]
    if (wanted := terms.people_wanted(study.campaign)) != study.places:
        notes.append(f"The campaign needs {counted(wanted, 'place')} to fill its quota.")
    publish = partial(
        _open_and_recruit, study, lambda to: to.change_study(study.prolific_id, "PUBLISH")
    )
    return Quote(
        study,
        SpendingKind.PUBLISHING,
        next_turn(study, SpendingKind.PUBLISHING),
        "Publish the study",
        [(_places_at(study.places, study), study.places * study.reward)],
        [Charge(study.places, study.cost, StudyStatus.ACTIVE, publish)],
        notes,
    )


def quote_places(campaign: Campaign, more: int | None = None) -> Quote:
    """Quote `more` places, or else as many as would fill the campaign."""
    terms.require_public_link(campaign)
    with connect() as client:
        sync(study := study_of(campaign), client)
        if study.is_draft:
            raise Refusal("The study is a draft. Update it with the number of places instead.")
        _require_a_way_in(study)
        turn = next_turn(study, SpendingKind.PLACES)
        if more is None and not (more := terms.places_missing(study)):
            raise Refusal("The study has as many places as the campaign needs.")
        terms.require_places(more)
        # A stopped study recruits again for the places that it had left, too.
        reopened = 0 if study.is_live else terms.places_unfilled(study)
        price = client.price(study.reward, more + reopened)
    goal = study.places + more
    notes = [f"The study will have {counted(goal, 'place')}.", *_check_room(study, more)]
    lines = [(_places_at(more, study), more * study.reward)]
    if reopened:
        lines.append((f"{_places_at(reopened, study)}, left from before", reopened * study.reward))
    add = partial(_open_and_recruit, study, lambda to: to.raise_places(study.prolific_id, goal))
    charge = Charge(more + reopened, price, goal, add)
    return Quote(
        study, SpendingKind.PLACES, turn, f"Add {counted(more, 'place')}", lines, [charge], notes
    )


def pause_study(campaign: Campaign) -> str:
    """Pause the study but not the campaign, as some people are still on the consent page."""
    with connect() as client:
        _change(study_of(campaign), "PAUSE", client)
    return "The study is paused. Those who have a place can finish."


def resume_study(campaign: Campaign) -> str:
    terms.require_public_link(campaign)
    with connect() as client:
        sync(study := study_of(campaign), client)
        if not study.is_live:
            raise Refusal(f"Only a paused study resumes. This is {study.shown_status.lower()}.")
        _require_a_way_in(study)
        _open_and_recruit(study, partial(_change, study, "START"), client)
    return "The study is active again."


def stop_study(campaign: Campaign) -> str:
    study = study_of(campaign)
    with connect() as client:
        _change(study, "STOP", client)
        ProlificStudy.objects.filter(pk=study.pk).update(closes_campaign=True)
        catch_up(study, client)
    return "The study is stopped. The campaign closes once those who have a place have finished."


def change_campaign(campaign: Campaign, change: str) -> str:
    """Open, pause or close the campaign, and return a sentence if that affects its study."""
    setup.STATE_CHANGES[change](campaign)
    if not (study := find_study(campaign)):
        return ""
    if change == "open":
        is_paused = study.status == StudyStatus.PAUSED
        return "Its study stays paused on Prolific until you resume it." if is_paused else ""
    if study.status not in study.RECRUITING:
        return ""
    try:
        check(study)  # It pauses a study whose campaign isn't open.
    except Refusal as refusal:
        schedule_poll(study)
        raise Refusal(
            f"The campaign is {campaign.state}, but its study may still send people. {refusal} "
            "Pause it on Prolific."
        ) from None
    return f"Its study is {study.shown_status.lower()} on Prolific."


def _change(study: ProlificStudy, action: StudyAction, client: ProlificClient) -> None:
    """Change the study's status. It may already be as wanted, as after a second click."""
    try:
        client.change_study(study.prolific_id, action)
    except ProlificFailure:
        sync(study, client)
        if study.status not in RESULTS[action]:
            raise
    else:
        catch_up(study, client)


def _open_and_recruit(
    study: ProlificStudy, recruit: Callable[[ProlificClient], None], client: ProlificClient
) -> None:
    """Open the campaign before Prolific sends anyone, and undo that if Prolific refuses."""
    campaign = Campaign.objects.get(pk=study.campaign_id)
    state = campaign.state
    ProlificStudy.objects.filter(pk=study.pk).update(closes_campaign=False)
    setup.open_campaign(campaign)
    try:
        recruit(client)
    except NotDone:
        Campaign.objects.filter(pk=campaign.pk).update(state=state)
        raise


def _check_room(study: ProlificStudy, more: int) -> list[str]:
    """Refuse places that the campaign has no room for. If no fewer restart the study, only warn."""
    people, wanted = more + terms.places_unfilled(study), terms.people_wanted(study.campaign)
    if people <= wanted:
        return []
    warning = (
        f"The study would have {counted(people, 'open place')}, and the campaign has room for "
        f"{wanted:,}. Raise its quota first, or people would be turned away."
    )
    if study.is_live or more > 1 or not wanted:
        raise Refusal(warning)
    return [warning]


def _require_a_way_in(study: ProlificStudy) -> None:
    if found := terms.barriers(study):
        raise Refusal(f"People would be turned away. {' '.join(found)}")


def _places_at(number: int, study: ProlificStudy) -> str:
    return f"{counted(number, 'place')} at {money(study.reward, study.currency)}"
