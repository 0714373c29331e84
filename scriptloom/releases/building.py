"""The work of a release job."""

from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from alignment.services.versions import release_version
from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from loomcore.services.snapshot import snapshot
from loomcore.storage.scratch import Scratch
from scriptloom.models import Release
from scriptloom.releases import bundle
from scriptloom.releases.contents import Versions, write_contents
from scriptloom.releases.holdings import HeldWork, held_work
from scriptloom.releases.publishing import refuse_if_held
from textmapping.services.stories import included_stories


def build(job: Job, report: Progress) -> Store:
    if not (release := Release.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The release has been deleted.")
    if release.state == Release.State.WITHDRAWN:
        raise Refusal("The release has been withdrawn. Give the new one another version.")
    ordered = _order_of(release)
    versions = {scenario: release_version(scenario) for scenario in ordered["scenarios"]}
    # The store below keeps this folder alive, and it goes with that, however the job ends.
    scratch = Scratch()
    contents, archive = scratch.path / "contents", scratch.path / "bundle.zip"
    with snapshot():
        release.refresh_from_db()
        refuse_if_held(list(versions))
        _refuse_if_stale(versions)
        counts = write_contents(release, versions, contents, report)
        held = held_work(list(versions))
    report(0.9, "Packing")
    bundle.write_checksums(contents)
    bundle.pack(contents, archive)

    def store() -> str:
        with scratch:
            if _order_of(Release.objects.select_for_update().get(pk=release.pk)) != ordered:
                raise Refusal("The release's details changed meanwhile. Build it again.")
            return _freeze(release, archive, counts, held)

    return store


def _order_of(release: Release) -> dict[str, Any]:
    """What was asked for. Until a draft is built, another request can change it."""
    details = {name: getattr(release, name) for name in Release.DETAILS}
    return details | {"scenarios": list(release.scenarios.all())}


def _refuse_if_stale(versions: Versions) -> None:
    """Mentions name the events of the version that they were mapped to."""
    for scenario, version in versions.items():
        mapped = included_stories().filter(scenario=scenario, mapping__version__isnull=False)
        if mapped.exclude(mapping__version=version).exists():
            raise Refusal(
                f'The script of "{scenario}" has changed since its stories were mapped. Map them '
                "on the Stories page or with `scriptloom map-stories`, then build again."
            )


def _freeze(seen: Release, archive: Path, counts: dict[str, int], held: HeldWork) -> str:
    release = Release.objects.select_for_update().get(pk=seen.pk)
    checksum = bundle.sha256_of(archive)
    if release.erasures != seen.erasures or release.state == Release.State.WITHDRAWN:
        raise Refusal("A contributor was erased meanwhile. Build it again.")
    if release.state == Release.State.BUILT:
        if checksum != release.sha256:
            raise Refusal(
                f"The project has changed since release {release.version} was built, and that "
                "stays as it is. Give the new release another version."
            )
        return "Built again, and the same byte for byte"
    name = release.storage_name
    try:
        default_storage.delete(name)  # Left by an attempt that was cut off.
        with archive.open("rb") as file:
            release.bundle = default_storage.save(name, File(file))
    except OSError as error:
        raise Refusal(f"The bundle can't be stored ({error.strerror}). Check the disk.") from error
    release.state, release.sha256, release.counts = Release.State.BUILT, checksum, counts
    release.save()
    held.record(release)
    return release.summary
