"""The crowd tasks that ask about a script, and the scripts' panels on a campaign's dashboard."""


def register() -> None:
    from acquisition import signals
    from acquisition.campaigns import tasks
    from acquisition.services.campaigns import progress
    from alignment.crowd import dashboard
    from alignment.crowd.link_task import LinkTask
    from alignment.crowd.pair_task import PairTask
    from alignment.crowd.rating_task import RATING_TASKS
    from alignment.services import ratings
    from alignment.signals import labels_in_use

    tasks.register(LinkTask())
    tasks.register(PairTask())
    for task in RATING_TASKS:
        tasks.register(task)
    labels_in_use.connect(ratings.has_rated_labels)
    signals.contributor_erased.connect(ratings.after_erasure)
    progress.register_panel(dashboard.ratings_panel)
    progress.register_panel(dashboard.pair_scores_panel)
    progress.register_panel(dashboard.saturation_panel)
