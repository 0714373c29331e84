"""Who has followed a campaign's link."""

import hashlib
import re
import secrets
from collections.abc import Mapping
from typing import NamedTuple

from acquisition.contributors.platforms import PLAIN, PLATFORMS, PROLIFIC
from acquisition.models import Campaign

# Pay files take these as they are, so none may hold a separator or start a formula.
PLATFORM_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:@-]{0,99}")
PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
# Prolific's preview makes up a short session id, such as 035orbpf1pk3. We know that from one
# report, not from its docs: https://github.com/Dallinger/Dallinger/issues/3732
PREVIEW_SESSION = re.compile(r"0[0-9a-z]{8,14}")


class BadLink(ValueError):
    """The link is incomplete, forged or meant for another study."""


class Arrival(NamedTuple):
    platform: str
    platform_id: str
    study_id: str = ""
    session_id: str = ""

    @property
    def is_preview(self) -> bool:
        """Whether the link is of a real study on Prolific, and of a session that it made up."""
        is_real_study = self.platform == PROLIFIC and PROLIFIC_ID.fullmatch(self.study_id)
        return bool(is_real_study and PREVIEW_SESSION.fullmatch(self.session_id))


def read_arrival(campaign: Campaign, query: Mapping[str, object], browser_id: str) -> Arrival:
    """A plain link also recognises each platform's ids. Without any, a browser is a person."""
    for platform in PLATFORMS.values():
        ids = [str(query.get(name, "")).strip() for name in platform.parameters]
        if campaign.platform in (PLAIN, platform.name) and ids and ids[0]:
            if not all(PLATFORM_ID.fullmatch(one) for one in ids if one):
                raise BadLink
            arrival = Arrival(platform.name, *ids)
            break
    else:
        known = PLATFORM_ID.fullmatch(browser_id)
        arrival = Arrival(PLAIN, browser_id if known else secrets.token_hex(12))
    if campaign.platform not in (PLAIN, arrival.platform):
        raise BadLink
    if campaign.study_id not in ("", arrival.study_id):
        raise BadLink
    return arrival


def person_digest(campaign: Campaign, platform: str, platform_id: str) -> str:
    named = f"{platform}:{platform_id}".encode()
    return hashlib.blake2b(named, key=campaign.token.encode(), digest_size=16).hexdigest()
