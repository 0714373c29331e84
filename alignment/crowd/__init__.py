"""The crowd tasks that ask about a script, and the scripts' panels on a campaign's dashboard."""


def register() -> None:
    from acquisition.campaigns import tasks
    from acquisition.services.campaigns import progress
    from alignment.crowd import dashboard
    from alignment.crowd.link_task import LinkTask
    from alignment.crowd.pair_task import PairTask

    tasks.register(LinkTask())
    tasks.register(PairTask())
    progress.register_panel(dashboard.pair_scores_panel)
    progress.register_panel(dashboard.saturation_panel)
