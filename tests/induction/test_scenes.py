from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from alignment.induction.scenes import find_scenes
from alignment.script.assembly import assemble
from alignment.script.scenes import with_scenes
from alignment.script.structure import Track
from alignment.script.tracks import with_tracks
from tests.support.induced import events_of

WORDS = dict(
    zip(
        "abcdefghi",
        ["find parcel", "wrap parcel", "tape parcel", "unlock bike", "ride bike", "park bike",
         "choose stamp", "buy stamp", "stick stamp"],
        strict=True,
    )
)  # fmt: skip


def worded(paths):
    events = [
        replace(
            event,
            label=WORDS[event.id],
            descriptions=tuple(replace(s, text=WORDS[event.id]) for s in event.descriptions),
        )
        for event in events_of(paths)
    ]
    return assemble("test", events)


def runs(script):
    return ["".join(scene.events) for scene in script.scenes]


def test_events_that_share_their_words_make_a_scene():
    script = find_scenes(worded(["abcdefghi"] * 5))
    assert runs(script) == ["abc", "def", "ghi"]
    assert [s.label for s in script.scenes] == ["Wrapping parcel", "Riding bike", "Buying stamp"]


def test_no_scene_ends_between_events_that_come_in_either_order():
    script = assemble("test", events_of(["abcdefghij"] * 5 + ["badcehgfji"] * 5))
    for pair in ("ab", "cd", "fg", "gh", "ij"):
        assert any(set(pair) <= set(run) for run in runs(find_scenes(script)))


def test_no_scene_ends_within_a_fork():
    script = assemble("test", events_of(["abcdefghi"] * 6 + ["abcwxyzhi"] * 6))
    ways = [Track(f"t{n}", "way", tuple(map(str, range(n, n + 6)))) for n in (0, 6)]
    assert any(set("defgwxyz") <= set(run) for run in runs(find_scenes(with_tracks(script, ways))))
    assert not any(set("defgwxyz") <= set(run) for run in runs(find_scenes(script)))


def test_a_short_script_has_no_scenes():
    assert not find_scenes(worded(["abcde"] * 5)).scenes


def test_a_scene_starts_at_its_next_event_when_its_first_has_gone():
    scenes = find_scenes(worded(["abcdefghi"] * 5)).scenes
    assert runs(with_scenes(worded(["abcefghi"] * 5), scenes)) == ["abc", "ef", "ghi"]


@given(st.lists(st.text("abcdefghijklmnopqrstuvwxyz", min_size=6, max_size=20), max_size=8))
def test_three_to_six_runs_hold_every_event_once(paths):
    script = find_scenes(assemble("test", events_of(["uvwxyz", *paths])))
    assert 3 <= len(script.scenes) <= 6
    assert "".join(runs(script)) == "".join(event.id for event in script.events)
