"""A comparison of groups as tidy tables."""

from collections.abc import Sequence

from alignment.norms.comparison import Comparison, Contrast
from alignment.norms.groups import Groups
from loomcore.files.tidy import TidyTable

OF_ONE, OF_TWO = ("event", "label"), ("first", "first_label", "second", "second_label")
GROUPS = (
    *("event", "label", "group", "people", "share", "share_low", "share_high"),
    *("mean_position", "position_low", "position_high"),
)


def comparison_tables(comparison: Comparison) -> dict[str, TidyTable]:
    groups = comparison.groups
    return {
        "comparison": _contrasts(comparison.shares, groups, OF_ONE, "share"),
        "comparison_positions": _contrasts(comparison.positions, groups, OF_ONE, "mean_position"),
        "comparison_orders": _contrasts(comparison.orders, groups, OF_TWO, "share"),
        "groups": _by_group(comparison),
    }


def _contrasts(
    contrasts: Sequence[Contrast], groups: Groups, subject: Sequence[str], measure: str
) -> TidyTable:
    columns = (
        *(*subject, "p", "p_adjusted", "group_a", "group_b", "people_a", "people_b"),
        *(f"{measure}_a", f"{measure}_b", "difference", "difference_low", "difference_high"),
    )
    rows = [
        (
            *(text for event in one.events for text in (event.id, event.label)),
            *(one.p, one.p_adjusted),
            *(groups.names[side] for side in one.sides),
            *(one.people[side] for side in one.sides),
            *(one.estimates[side].value for side in one.sides),
            *one.difference,
        )
        for one in contrasts
    ]
    return TidyTable(columns, rows)


def _by_group(comparison: Comparison) -> TidyTable:
    rows = [
        (shares.events[0].id, shares.events[0].label, name, people, *share, *position)
        for shares, positions in zip(comparison.shares, comparison.positions, strict=True)
        for name, people, share, position in zip(
            comparison.groups.names,
            shares.people,
            shares.estimates,
            positions.estimates,
            strict=True,
        )
    ]
    return TidyTable(GROUPS, rows)
