"""Variables: facts about a text's writer, such as an age group. They are personal data."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from acquisition.corpus.cleaning import name_key, one_line
from acquisition.corpus.ids import EMAIL, PLATFORM_ID
from acquisition.corpus.records import SequenceRecord
from loomcore.files.tables import column_name
from loomcore.messages.refusal import Place, unknown
from loomcore.messages.wording import counted

Variables = Mapping[str, Mapping[str, str]]
"""Each sequence's values, by its id and the variable's name. A missing value is absent."""

MIN_PEOPLE = 5
"""A value that fewer people share may tell who they are."""
MAX_VARIABLES = 50
MAX_NAME_LENGTH = MAX_VALUE_LENGTH = 100
VALUES_NAMED, VALUES_SHOWN = 5, 12
# As R, pandas, Excel and Prolific write them. "None" is an answer, as to "Which medication?".
MISSING = re.compile(r"NA|<NA>|(?i:#?n/a|nan|null)|#[A-Z/0]+[!?]|DATA_EXPIRED|CONSENT_REVOKED|\.|")
REVOKED = "CONSENT_REVOKED"
WHOLE = re.compile(r"(-?[0-9]+)\.0")
RESERVED = ("scenario", "sequence", "story")
"""The columns that stand beside the variables in a table."""
IDENTIFYING_NAME = re.compile(
    r"(?:.*_)?(?:prolific_?p?id|(?:worker|assignment|participant|respondent|response|submission"
    r"|subject|person|user|student|patient)_?(?:id|code|number)|ip(?:_?addr(?:ess)?)?"
    r"|session_?id|e_?mail_?address|phone_?number|(?:recipient)?(?:first|last|full|sur|user)_?name"
    r"|(?:location_?)?l(?:at|ong)itude|date_of_birth|birth_?da(?:te|y)|dob)"
    r"|(?:(?:.*_)?your_|recipient_?|contact_)?(?:name|address|phone|e_?mail)"
    r"|lat|lon|lng|pid|prolific_token|external_?(?:data_?)?reference"
)
IP_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|(?:[0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}", re.I)


class Tally(NamedTuple):
    """How many people have each of a variable's values, the commonest first."""

    name: str
    people: dict[str, int]
    texts: int
    fewest: Mapping[str, int] = {}
    """A value's people among only the sequences or only the stories, where that is fewer."""

    @property
    def commonest(self) -> list[tuple[str, int]]:
        return list(self.people.items())[:VALUES_SHOWN]

    @property
    def summary(self) -> str:
        more = ["…"] * (len(self.people) > VALUES_SHOWN)
        return ", ".join([*(f"{value}: {number}" for value, number in self.commonest), *more])

    @property
    def rare(self) -> list[str]:
        return [x for x, number in {**self.people, **self.fewest}.items() if number < MIN_PEOPLE]

    @property
    def warning(self) -> str:
        if not (rare := self.rare):
            return ""
        people = {**self.people, **self.fewest}
        listed = ", ".join(f'"{value}" ({people[value]})' for value in rare[:VALUES_NAMED])
        apart = " Sequences and stories count apart." * any(x in self.fewest for x in rare)
        more = f" and {len(rare) - VALUES_NAMED:,} more" if rare[VALUES_NAMED:] else ""
        return (
            f'Fewer than {MIN_PEOPLE} people share {counted(len(rare), "value")} of "{self.name}", '
            f"which may tell who they are: {listed}{more}.{apart}"
        )


def tally(variables: Variables, writers: Mapping[str, str]) -> list[Tally]:
    """Count people. `writers` has a person's key by id, and any other id is a person of its own."""
    people: dict[str, dict[str, set[object]]] = defaultdict(lambda: defaultdict(set))
    texts: Counter[str] = Counter()
    for key, values in variables.items():
        texts.update(values.keys())
        for name, value in values.items():
            people[name][value].add(writers.get(key, (key,)))
    tallies = []
    for name in sorted(people, key=name_key):
        ranked = sorted((-len(some), value) for value, some in people[name].items())
        tallies.append(Tally(name, {value: -number for number, value in ranked}, texts[name]))
    return tallies


def tally_apart(kinds: Iterable[Variables], writers: Mapping[str, str]) -> list[Tally]:
    """Count the people of several kinds of text together, and note where one kind has fewer.

    Each kind has its own files, in which the other's people hide nobody.
    """
    kinds = [kind for kind in kinds if kind]
    together = unified({key: own for kind in kinds for key, own in kind.items()})
    tallies = {one.name: one for one in tally(together, writers)}
    for kind in kinds if len(kinds) > 1 else ():
        for part in tally({key: together[key] for key in kind}, writers):
            whole = tallies[part.name]
            least = {**whole.people, **whole.fewest}
            fewer = {
                value: number for value, number in part.people.items() if number < least[value]
            }
            tallies[part.name] = whole._replace(fewest={**whole.fewest, **fewer})
    return list(tallies.values())


def rare_value_warnings(variables: Variables, writers: Mapping[str, str]) -> list[str]:
    """A sentence for each variable with values that fewer than `MIN_PEOPLE` share."""
    return [one.warning for one in tally(variables, writers) if one.warning]


def names_in(variables: Variables) -> list[str]:
    return sorted({name for values in variables.values() for name in values}, key=name_key)


def named(variables: Variables, name: str) -> str:
    """The variable of this name, whatever its letter case."""
    return named_among(names_in(variables), name)


def named_among(names: Iterable[str], name: str) -> str:
    known = {variable_key(one): one for one in names}
    if variable_key(name) not in known:
        raise unknown("variable", name, known.values())
    return known[variable_key(name)]


def variable_key(name: str) -> str:
    """A key that is equal for "Age group" and "age_group"."""
    return column_name(name_key(name))


def value_key(value: str) -> str:
    return name_key(value).replace(" ", "")


def only(variables: Variables, names: Iterable[str]) -> Variables:
    wanted, key_of = set(map(variable_key, names)), cache(variable_key)
    return {
        key: kept
        for key, values in variables.items()
        if (kept := {name: x for name, x in values.items() if key_of(name) in wanted})
    }


def unified(variables: Variables) -> Variables:
    """Give names and values that differ only in case or spacing their commonest spelling."""
    pairs = Counter(pair for values in variables.values() for pair in values.items())
    names: dict[str, str] = {}
    values: dict[tuple[str, str], str] = {}
    spelt = {}
    for (name, value), _ in pairs.most_common():
        usual = names.setdefault(variable_key(name), name)
        spelt[name, value] = usual, values.setdefault((usual, value_key(value)), value)
    return {key: dict(spelt[x] for x in own.items()) for key, own in variables.items() if own}


def clean_variable_name(name: str, place: Place) -> str:
    if not (name := one_line(name)) or len(name) > MAX_NAME_LENGTH:
        raise place.refusal(
            f"A variable needs a name of at most {MAX_NAME_LENGTH} characters. Give it one, as in "
            '"Q3=age group".'
        )
    if variable_key(name) in RESERVED:
        raise place.refusal(f'A variable can\'t be called "{name}". Give it another name.')
    check_not_identifying(name, place)
    return name


def check_not_identifying(name: str, place: Place) -> None:
    if is_identifying_name(name):
        raise place.refusal(f'"{name}" tells who someone is, so it can\'t be kept as a variable.')


def is_identifying_name(name: str) -> bool:
    return IDENTIFYING_NAME.fullmatch(variable_key(name).strip("_?:")) is not None


def is_identifying_value(value: str) -> bool:
    return bool(EMAIL.search(value) or PLATFORM_ID.search(value) or IP_ADDRESS.fullmatch(value))


def clean_value(cell: str, name: str, place: Place) -> str:
    """The value as it is kept, or "" if it is missing."""
    if len(value := one_line(cell)) > MAX_VALUE_LENGTH:
        raise place.refusal(
            f'The value of "{name}" has {len(value):,} characters, and the limit for a variable is '
            f"{MAX_VALUE_LENGTH}. Shorten it, or leave the column out."
        )
    if is_identifying_value(value):
        raise place.refusal(
            f'The value of "{name}" looks like an e-mail address, an IP address or a platform\'s '
            "id, which can't be kept as a variable. Remove it, or leave the column out."
        )
    if whole := WHOLE.fullmatch(value):  # pandas writes 3 as 3.0 where a column has gaps.
        return whole[1]
    return "" if MISSING.fullmatch(value) else value


def check_variable_count(count: int, place: Place) -> None:
    if count > MAX_VARIABLES:
        raise place.refusal(
            f"{count:,} variables are over the limit of {MAX_VARIABLES}. Keep fewer."
        )


def check_same_writer(record: SequenceRecord, known: Mapping[str, str], place: Place) -> None:
    """Refuse to change a known sequence's values for a record that has only its steps to go by."""
    if record.source_id or record.writer_ids:
        return
    earlier = {variable_key(name): value_key(value) for name, value in known.items()}
    for name, value in record.variables.items():
        if earlier.get(variable_key(name)) not in (None, value_key(value)):
            raise place.refusal(
                f'The sequence of "{record.scenario}" that starts with "{record.steps[0].text}" '
                f'has the steps of an earlier one, but another value of "{name}", and no id tells '
                'whether one person wrote both. If they are two, add a column "sequence" with new '
                "ids. If the value was corrected, delete the variable or leave the older file out."
            )


def add_values(own: dict[str, str], more: Mapping[str, str], whose: str, place: Place) -> None:
    """Add a row's values to those of earlier rows with the same id, which they must agree with."""
    for name, value in more.items():
        earlier = own.setdefault(name, value)
        if earlier != value and value_key(earlier) != value_key(value):
            raise place.refusal(
                f'{whose} has "{value}" as "{name}" here, and "{earlier}" in an earlier row. A '
                "variable has one value for each. Mend it, or name only the columns that are "
                "variables."
            )
