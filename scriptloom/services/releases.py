"""Requesting, building and fetching releases."""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from acquisition.corpus.cleaning import printable
from acquisition.corpus.variables import MIN_PEOPLE, named_among, variable_key
from acquisition.formats.variable_columns import as_wishes
from acquisition.models import Scenario
from acquisition.services.erased_texts import lock_erasure
from acquisition.services.scenarios import crowd_scenarios
from acquisition.services.variables import (
    MAY_SEE_VARIABLES,
    names_among,
    rare_values_in,
    tallies_by_scenario,
)
from alignment.models import ScriptVersion
from alignment.services.versions import release_version
from loomcore.files.writing import replacing
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import counted
from loomcore.models import Job
from loomcore.services.snapshot import snapshot
from loomcore.storage.copies import note_copy
from loomcore.storage.scratch import Scratch
from scriptloom.models import Release, ReleaseState
from scriptloom.services.clearances import find_holds
from scriptloom.services.withdrawals import HeldWork, held_work
from textmapping.services.stories import included_stories

BUILD_RELEASE = "release"
MAY_RELEASE = "scriptloom.add_release"
WARNINGS_SHOWN = 3
IF_RARE = "Leave the variable out, give it wider groups, or allow rare values."


def find_release(version: str) -> Release:
    if release := Release.objects.filter(version=version).first():
        return release
    raise unknown("release", version, Release.objects.values_list("version", flat=True))


@transaction.atomic
def request_release(
    version: str,
    scenarios: Iterable[Scenario] = (),
    *,
    variables: Iterable[str] | None = None,
    allow_rare: bool = False,
    **details: Any,
) -> Job:
    """Queue the build of a release of these scenarios, or else of all but people to score.

    `details` are among `Release.DETAILS`. A version that is already built is frozen: building it
    again only checks that the bytes are still the same. It holds only the named
    `variables`, and with values that few people share only if `allow_rare` says so.
    """
    if strange := details.keys() - Release.DETAILS:
        raise unknown("detail of a release", min(strange), Release.DETAILS)
    details = {name: printable(x) if isinstance(x, str) else x for name, x in details.items()}
    lock_erasure()  # An erasure tells only the builds of releases that it can see.
    # The lock keeps a build that ends now from being saved over as a draft.
    found = Release.objects.select_for_update().filter(version=printable(version)).first()
    release = found or Release(version=version)
    if release.state == ReleaseState.WITHDRAWN:
        raise Refusal(f"Release {version} has been withdrawn. Give the new one another version.")
    if release.state == ReleaseState.DRAFT:
        _describe(release, list(scenarios), details)
        _choose_variables(release, as_wishes(variables or ()), allow_rare=allow_rare)
    elif changed := _changes(release, set(scenarios), details, variables):
        raise Refusal(f"Release {version} is frozen. To change its {changed[0]}, make another.")
    refuse_if_held(list(release.scenarios.all()))
    verb = "Check" if release.state == ReleaseState.BUILT else "Build"
    return submit(BUILD_RELEASE, release.pk, f"{verb} release {version}")


def build(job: Job, report: Progress) -> Store:
    """The job that writes a release's bundle from one snapshot of the project."""
    from scriptloom.exports.release import bundle

    if not (release := Release.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The release has been deleted.")
    if release.state == ReleaseState.WITHDRAWN:
        raise Refusal("The release has been withdrawn. Give the new one another version.")
    requested = _request_of(release)
    versions = {scenario: release_version(scenario) for scenario in requested["scenarios"]}
    # The store below keeps this folder alive, and it goes with that, however the job ends.
    scratch = Scratch()
    contents, archive = scratch.path / "contents", scratch.path / "bundle.zip"
    with snapshot():
        release.refresh_from_db()
        refuse_if_held(list(versions))
        _refuse_if_stale(versions)
        _refuse_if_rare(release, list(versions))
        counts = bundle.write_contents(release, versions, contents, report)
        held = held_work(list(versions))
    report(0.9, "Packing")
    bundle.write_checksums(contents)
    bundle.pack(contents, archive)
    checksum = bundle.sha256_of(archive)

    def store() -> str:
        with scratch:
            if _request_of(Release.objects.select_for_update().get(pk=release.pk)) != requested:
                raise Refusal("The release's details changed meanwhile. Build it again.")
            return _freeze(release, archive, checksum, counts, held)

    return store


def may_download(user: User, release: Release) -> bool:
    return not release.variables or user.has_perm(MAY_SEE_VARIABLES)


def open_bundle(release: Release) -> IO[bytes]:
    if release.state == ReleaseState.DRAFT:
        raise Refusal(f"Release {release.version} isn't built yet.")
    if release.state == ReleaseState.WITHDRAWN:
        raise Refusal(f"Release {release.version} has been withdrawn. {release.why_withdrawn}")
    try:
        return default_storage.open(str(release.bundle))
    except OSError as error:
        remedy = "Check that every machine has the same SCRIPTLOOM_FILES folder."
        raise Refusal(f"The bundle can't be read ({error.strerror}). {remedy}") from error


def copy_bundle(release: Release, folder: Path) -> Path:
    note_copy("Release", path := folder / release.file_name)
    with open_bundle(release) as bundle, replacing(path) as draft, draft.open("wb") as copy:
        shutil.copyfileobj(bundle, copy)
    return path


def refuse_if_held(scenarios: list[Scenario]) -> None:
    if holds := find_holds(scenarios):
        raise Refusal(
            "An e-mail address, a phone number or a platform's id may stand in "
            f"{counted(len(holds), 'answer')}, the first in: {holds[0].place}. Decide on the "
            "Releases page, or with `scriptloom release held`."
        )


def _changes(
    release: Release,
    scenarios: set[Scenario],
    details: dict[str, Any],
    variables: Iterable[str] | None,
) -> list[str]:
    """Name the details that differ from the release's."""
    changed = [name for name, value in details.items() if getattr(release, name) != value]
    if variables is not None:
        given, held = (set(map(variable_key, as_wishes(x))) for x in (variables, release.variables))
        changed += ["variables"] * (given != held)
    is_a_choice = bool(scenarios) and scenarios != set(crowd_scenarios())
    return changed + ["scenarios"] * (is_a_choice and scenarios != set(release.scenarios.all()))


def _describe(release: Release, scenarios: list[Scenario], details: dict[str, Any]) -> None:
    for name, value in details.items():
        setattr(release, name, value)
    try:
        release.full_clean()
    except ValidationError as error:
        name, (message, *_) = next(iter(error.message_dict.items()))
        raise Refusal(f"The release's {name} can't be used. {message}") from error
    if not (scenarios := scenarios or list(crowd_scenarios())):
        raise Refusal("There is nothing to release. Import some sequences, or run a campaign.")
    release.save()
    release.scenarios.set(scenarios)


def _choose_variables(release: Release, names: list[str], *, allow_rare: bool) -> None:
    tallies = tallies_by_scenario(release.scenarios.all()) if names else {}
    release.variables = sorted({named_among(names_among(tallies), name) for name in names})
    if (warnings := rare_values_in(tallies, names)) and not allow_rare:
        more = [f"And {len(warnings) - WARNINGS_SHOWN:,} more."] * (len(warnings) > WARNINGS_SHOWN)
        said = " ".join([*warnings[:WARNINGS_SHOWN], *more, IF_RARE])
        raise Refusal(said, option="--allow-rare")
    release.allows_rare = allow_rare
    release.save(update_fields=["variables", "allows_rare"])


def _refuse_if_rare(release: Release, scenarios: list[Scenario]) -> None:
    """Check what the build will write. Everyone can read a job's message, so it has no value."""
    if release.state == ReleaseState.DRAFT and release.variables and not release.allows_rare:
        tallies = tallies_by_scenario(scenarios)
        if rare := [name for name in release.variables if rare_values_in(tallies, [name])]:
            raise Refusal(
                f'Since the release was requested, "{rare[0]}" has got a value that fewer than '
                f"{MIN_PEOPLE} people share. {IF_RARE}"
            )


def _request_of(release: Release) -> dict[str, Any]:
    """Return what was asked for. Until a draft is built, another request can change it."""
    details = {name: getattr(release, name) for name in Release.DETAILS}
    details |= {"variables": release.variables, "allows_rare": release.allows_rare}
    return details | {"scenarios": list(release.scenarios.all())}


def _refuse_if_stale(versions: Mapping[Scenario, ScriptVersion | None]) -> None:
    """Refuse if stories were mapped to another version, since their mentions name its events."""
    for scenario, version in versions.items():
        mapped = included_stories().filter(scenario=scenario, mapping__version__isnull=False)
        if mapped.exclude(mapping__version=version).exists():
            raise Refusal(
                f'The script of "{scenario}" has changed since its stories were mapped. Map them '
                "on the Stories page or with `scriptloom map-stories`, then build again."
            )


def _freeze(
    seen: Release, archive: Path, checksum: str, counts: dict[str, int], held: HeldWork
) -> str:
    """Store the bundle. For a release that is built already, only compare the checksums."""
    release = Release.objects.select_for_update().get(pk=seen.pk)
    if release.erasures != seen.erasures or release.state == ReleaseState.WITHDRAWN:
        raise Refusal("A contributor was erased meanwhile. Build it again.")
    if release.state == ReleaseState.BUILT:
        if checksum != release.sha256:
            raise Refusal(
                f"The project or Scriptloom has changed since release {release.version} was built, "
                "and that stays as it is. Give the new release another version."
            )
        return "Built again, and the same byte for byte"
    name = release.storage_name
    try:
        default_storage.delete(name)  # Left by an attempt that was cut off.
        with archive.open("rb") as file:
            release.bundle = default_storage.save(name, File(file))
    except OSError as error:
        raise Refusal(f"The bundle can't be stored ({error.strerror}). Check the disk.") from error
    release.state, release.sha256, release.counts = ReleaseState.BUILT, checksum, counts
    release.save()
    held.record(release)
    return release.summary
