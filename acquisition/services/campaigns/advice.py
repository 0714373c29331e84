"""What to tell a researcher before people arrive."""

from urllib.parse import urlsplit

from django.conf import settings

from acquisition.contributors.platforms import CONNECT, PLAIN, PLATFORMS
from acquisition.models import Campaign
from acquisition.prolific.calling import LOOPBACK
from acquisition.services.campaigns.costs import hourly_pay, item_count, money
from acquisition.services.campaigns.wordings import translation_warning


def warnings_for(campaign: Campaign) -> list[str]:
    platform, items = PLATFORMS[campaign.platform], item_count(campaign)
    minimum = platform.minimum_hourly(campaign.currency)
    underpays = hourly_pay(campaign.reward, campaign.minutes * 60) < minimum
    checks = {
        "The link works only on this computer. For other people, set SCRIPTLOOM_PUBLIC_URL to the "
        "server's public address.": urlsplit(settings.PUBLIC_URL).hostname in LOOPBACK,
        f"The reward is below {money(minimum, campaign.currency)} an hour, the least that "
        f"{platform.title} allows.": campaign.platform != PLAIN and underpays,
        "Give Connect's redirect URL as the return link, or use the completion code there.": (
            campaign.platform == CONNECT and not campaign.return_url
        ),
        f"Nobody gets a task twice, so each person does {items}, not {campaign.tasks_each}.": (
            items < campaign.tasks_each
        ),
    }
    return [warning for warning, applies in checks.items() if applies] + translation_warning(
        campaign
    )
