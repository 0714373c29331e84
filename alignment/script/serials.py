"""Handing out ids that a script has never used."""

import re

from alignment.script.structure import Script


class Serials:
    """Numbers on from the highest number in the script's ids, or from `last` if that is higher."""

    def __init__(self, script: Script | None, last: int = 0) -> None:
        kinds = (script.events, script.participants, script.tracks, script.scenes) if script else ()
        ids = (one.id for kind in kinds for one in kind)
        serials = (int(match[1]) for id in ids if (match := re.fullmatch(r"[epst](\d{1,9})", id)))
        self.serial = max([last, *serials])

    def new_id(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}{self.serial}"
