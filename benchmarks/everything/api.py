"""A request for each call of the REST API."""

from collections.abc import Iterator

from benchmarks.everything.inputs import STORY_WITH_A_GAP
from benchmarks.everything.landmarks import Landmarks
from benchmarks.everything.requests import Request, get, post, submit
from benchmarks.everything.study import groups_of
from scriptloom.exports import EXPORTS

WITH_AN_ADDRESS = b"scenario,sequence,position,text\nwriting,1,1,Write to a@example.org\n"
HOLD = submit("/api/imports", files={"files": ("held.csv", WITH_AN_ADDRESS)}, status=200)
NEW_CAMPAIGN = post("/api/campaigns", {"name": "new", "scenarios": ["making tea"]})


def api_requests(marks: Landmarks, upload: tuple[str, bytes]) -> Iterator[Request]:
    yield from (get("/api/", 404), get("/api/docs"), get("/api/openapi.json"))
    yield from _sequences(upload)
    yield from _campaigns_and_jobs()
    yield from _scripts(marks)
    groups, joining = (
        ("groups.csv", groups_of(marks.scenario)),
        {"variable": "spare", "shown_ids": True},
    )
    yield submit("/api/variables", joining, files={"file": groups}, status=200)
    yield get("/api/scenarios/{scenario}/variables")
    yield Request("DELETE", "/api/scenarios/{scenario}/variables?name=group")
    yield from _scores(marks, upload)
    yield get("/api/stories")
    yield get("/api/stories/{story}/mentions")
    yield post("/api/stories/{story}/corrections", {"edit": marks.retyping})
    yield post("/api/mappings", {"scenario_id": marks.scenario.pk})
    yield from (get(f"/api/exports/{name}?scenario={{name}}") for name in EXPORTS)
    yield from map(get, ["/api/releases", "/api/releases/{release}/bundle", "/api/holds"])
    yield post("/api/releases", {"version": "new"})
    yield post("/api/holds/step-{next_step}", {"keep": True}, after=[HOLD])
    yield from map(get, ["/api/predictors", "/api/predictors/default/file"])
    yield from (post("/api/predictors"), post("/api/predictions", {"text": STORY_WITH_A_GAP}))
    yield Request("DELETE", "/api/predictors/default")
    yield from map(get, ["/api/drafts", "/api/drafts/{draft}", "/api/drafts/{draft}/comparison"])
    yield Request("DELETE", "/api/drafts/{draft}")
    yield post("/api/generator", neural=True)
    yield post("/api/drafts", {"scenario": "making tea"}, neural=True)


def _sequences(upload: tuple[str, bytes]) -> Iterator[Request]:
    yield from (get(f"/api/scenarios{x}") for x in ("", "/{scenario}", "/{scenario}/sequences"))
    yield post("/api/scenarios", {"name": "new"})
    yield Request("PATCH", "/api/scenarios/{scenario}", json={"language": "en"})
    yield Request("PATCH", "/api/sequences/{sequence}", json={"included": False})
    yield submit("/api/imports", files={"files": upload}, status=200)


def _campaigns_and_jobs() -> Iterator[Request]:
    campaign = "/api/campaigns/{steps_campaign}"
    yield from map(get, ["/api/campaigns", campaign, f"{campaign}/progress"])
    yield from (NEW_CAMPAIGN, post(f"{campaign}/open"))
    yield from map(get, ["/api/jobs", "/api/jobs/{job}"])
    yield from map(post, ["/api/jobs/{job}/cancel", "/api/jobs/{job}/retry"])


def _scores(marks: Landmarks, upload: tuple[str, bytes]) -> Iterator[Request]:
    at = "/api/scenarios/{scenario}/scores"
    step = {"sequence": marks.scored_step.sequence.key, "position": marks.scored_step.position}
    yield from (get(at), get(f"{at}/placements"), post(f"{at}/norm"), post(f"{at}/run"))
    yield submit(f"{at}/people", files={"files": upload}, status=200)
    yield (correction := post(f"{at}/correct", step | {"event": "none"}))
    yield post(f"{at}/take-back", step, after=[correction])


def _scripts(marks: Landmarks) -> Iterator[Request]:
    at = "/api/scenarios/{scenario}"
    yield from (get(f"{at}/{x}") for x in ("script", "versions", "versions/1", "decisions"))
    yield from (get(f"{at}/norms"), post(f"{at}/stability"))
    yield from (post(f"{at}/align"), post(f"{at}/approve"))
    yield (edit := post(f"{at}/decisions", {"edit": marks.merge}))
    yield (undo := post(f"{at}/undo", after=[edit]))
    yield post(f"{at}/redo", after=[edit, undo])
