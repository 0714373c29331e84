"""Independent passes, in which a reviewer sees nobody else's edits."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from acquisition.models import Scenario
from acquisition.services.scenarios import lock_scenario
from alignment.models import Branch, ScriptVersion
from alignment.script.advice import advice_in
from alignment.services.reviews import require_review
from alignment.services.versions import with_edits
from loomcore.services.log import open_pass


@transaction.atomic
def start_pass(scenario: Scenario, user: User) -> Branch:
    """Starts or resumes the user's pass. Passes that overlap in time start from one version."""
    lock_scenario(scenario)
    running = scenario.branches.filter(finished_at=None).exclude(reviewer=None).last()
    base = running.base if running else _latest_version(scenario)
    return open_pass(scenario.branches, user, {"base": base})


def _latest_version(scenario: Scenario) -> ScriptVersion:
    """Accepting a model's revision stores a version, which is of no use once that is undone."""
    review = require_review(scenario)
    if advice_in(review.version.provenance) == advice_in(review.script.provenance):
        return review.version
    return with_edits(scenario, review, None)


@transaction.atomic
def finish_pass(scenario: Scenario, user: User) -> None:
    lock_scenario(scenario)
    scenario.branches.filter(reviewer=user, finished_at=None).update(finished_at=timezone.now())


def visible_passes(scenario: Scenario, user: User) -> list[Branch]:
    """The finished passes or, while the user has an open one, only the user's own."""
    passes = list(scenario.branches.select_related("base"))
    own = [branch for branch in passes if branch.reviewer_id == user.pk]
    if any(not branch.finished_at for branch in own):
        return own
    return [branch for branch in passes if branch.finished_at]
