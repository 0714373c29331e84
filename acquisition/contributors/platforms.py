"""Where contributors come from, and what each platform puts in a link."""

from dataclasses import dataclass, field
from decimal import Decimal

PLAIN, PROLIFIC, CONNECT = "link", "prolific", "connect"
# Prolific's rates. It doesn't pay in euros, so those follow the dollar.
MINIMUM_HOURLY = {"GBP": Decimal(6), "USD": Decimal(8), "EUR": Decimal(8)}
RECOMMENDED_HOURLY = {"GBP": Decimal(9), "USD": Decimal(12), "EUR": Decimal(12)}


@dataclass(frozen=True, slots=True)
class Platform:
    name: str
    title: str
    parameters: tuple[str, ...] = ()
    """The link's names for the person, the study and the session."""
    link_query: str = ""
    return_url: str = ""
    """The address of the way back, to which a completion code is appended."""
    fee_percent: Decimal = Decimal(0)
    """The platform's fee for academic accounts."""
    own_minimums: dict[str, Decimal] = field(default_factory=dict)
    """The least hourly pay by currency, where that differs from Prolific's."""

    def minimum_hourly(self, currency: str) -> Decimal:
        return self.own_minimums.get(currency, MINIMUM_HOURLY[currency])


PLATFORMS = {
    PROLIFIC: Platform(
        PROLIFIC,
        "Prolific",
        ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"),
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        "https://app.prolific.com/submissions/complete?cc=",
        Decimal("33.3"),
    ),
    # Connect adds its parameters by itself, and gives each project a return link of its own.
    CONNECT: Platform(
        CONNECT,
        "CloudResearch Connect",
        ("participantId", "projectId", "assignmentId"),
        fee_percent=Decimal(25),
        own_minimums={"USD": Decimal("7.50")},
    ),
    PLAIN: Platform(PLAIN, "Plain link"),
}
