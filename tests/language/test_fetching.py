import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from loomcore.language import fetching
from loomcore.language.fetching import Resource, SourceFailed, run_client
from loomcore.messages.refusal import Refusal


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "user_cache_path", lambda name: tmp_path / name)
    return tmp_path / "scriptloom"


def words(**sources):
    return Resource("Words", "words-1", sources, "Try a mirror.")


def working(scratch):
    (scratch / "kept").mkdir()
    (scratch / "kept" / "words.txt").write_text("tea")
    return scratch / "kept"


def failing(scratch):
    working(scratch)
    raise SourceFailed("no route")


def test_the_first_working_source_serves_once_and_says_so(capsys):
    folder = words(maker=failing, mirror=working).fetch()
    assert (folder / "words.txt").read_text() == "tea"
    out, err = capsys.readouterr()
    assert not out
    assert err.index("from maker") < err.index("from mirror")
    assert words(maker=failing).fetch() == folder
    assert capsys.readouterr() == ("", "")


def test_the_refusal_gives_each_cause_and_the_remedy():
    resource = words(maker=failing, mirror=failing)
    with pytest.raises(Refusal, match="maker: no route\n  mirror: no route\nTry a mirror"):
        resource.fetch()
    assert not resource.folder.exists()


def test_an_interrupted_download_is_not_taken_for_a_whole_one():
    def interrupted(scratch):
        working(scratch)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        words(maker=interrupted).fetch()
    assert not words().folder.exists()


def test_what_a_killed_process_left_is_cleared(cache):
    (cache / "words-1.partial-abc" / "kept").mkdir(parents=True)
    folder = words(maker=working).fetch()
    assert [path for path in cache.iterdir() if path.is_dir()] == [folder]


def test_callers_at_the_same_time_share_one_download():
    downloads = []

    def slow(scratch):
        downloads.append(scratch)
        time.sleep(0.1)
        return working(scratch)

    with ThreadPoolExecutor(3) as pool:
        folders = set(pool.map(lambda _: words(maker=slow).fetch(), range(3)))
    assert len(folders) == len(downloads) == 1


def test_a_cache_that_cannot_be_written_is_named(cache):
    cache.write_text("a file in the way")
    with pytest.raises(Refusal, match=r"can't be stored in .*scriptloom"):
        words(maker=working).fetch()


def test_a_failing_client_gives_its_last_line():
    with pytest.raises(SourceFailed, match=r"^no such package$"):
        run_client(sys.executable, "-c", "print('looking', flush=True); exit('no such package')")


def test_a_hanging_client_is_stopped(monkeypatch):
    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.1)
    with pytest.raises(SourceFailed, match="not finished"):
        run_client(sys.executable, "-c", "import time; time.sleep(30)")
