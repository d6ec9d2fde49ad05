import pytest

from billfish.conditions import server
from billfish.conditions.folder import write_tag
from billfish.conditions.resolver import Conditions
from billfish.errors import BillfishError


def fetch(site, payload="nets"):
    return Conditions(["remote"], [site.url]).payload(payload, 0, 1).data


def downloads(site):
    return sum(name.endswith(".payload") for name in site.requests)


def test_a_payload_is_downloaded_once(site):
    assert [fetch(site), fetch(site)] == [b"remote nets"] * 2
    assert downloads(site) == 1


def test_what_was_used_once_works_with_the_server_stopped(site, caplog):
    fetch(site)
    site.stop()
    assert fetch(site) == b"remote nets"
    assert "Using the globaltags that it last gave" in caplog.text
    with pytest.raises(BillfishError, match="beam.*payload: cannot be reached"):
        fetch(site, "beam")


def test_a_stopped_server_that_was_never_seen(site):
    site.stop()
    with pytest.raises(BillfishError, match="manifest.yaml: cannot be reached"):
        fetch(site)


def test_a_corrupt_download_stops_the_job_and_is_not_kept(site, tmp_path):
    (file,) = site.folder.glob("nets.*")
    file.write_bytes(b"remote nats")
    with pytest.raises(BillfishError, match="'nets' revision 1 is damaged"):
        fetch(site)
    assert not list(tmp_path.glob("cache/conditions/payloads/*"))
    file.write_bytes(b"remote nets")
    assert fetch(site) == b"remote nets"


def test_a_corrupt_cache_is_fetched_again(site, tmp_path):
    fetch(site)
    (copy,) = tmp_path.glob("cache/conditions/payloads/*")
    copy.write_bytes(b"rot")
    assert fetch(site) == copy.read_bytes() == b"remote nets"


@pytest.mark.parametrize("faults", [[503, 502], [500] * 3, ["cut"]])
def test_server_errors_are_retried_and_then_treated_as_offline(site, faults):
    fetch(site)
    site.faults += faults
    assert fetch(site) == b"remote nets"
    assert site.faults == []


def test_a_withdrawn_folder_is_an_error_even_with_a_cache(site):
    fetch(site)
    (site.folder / "manifest.yaml").unlink()
    with pytest.raises(BillfishError, match="answered 404"):
        fetch(site)


def test_a_server_cannot_change_a_published_tag(site):
    fetch(site)
    write_tag(site.folder, "remote", {"nets": b"other"}, publish=True, replace_published=True)
    for _ in range(2):
        with pytest.raises(BillfishError, match="published and never changes"):
            fetch(site)


def test_an_open_tag_on_a_server_is_followed(site):
    for data in (b"first", b"second"):
        write_tag(site.folder, "remote", {"nets": data}, replace_published=True)
        assert fetch(site) == data


def test_an_unwritable_cache_only_warns(site, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file, where a folder is needed")
    assert fetch(site) == b"remote nets"
    assert "without the cache" in caplog.text


def test_an_oversized_answer_is_refused(site, monkeypatch):
    monkeypatch.setattr(server, "MAX_MANIFEST_BYTES", 2**20)
    (site.folder / "manifest.yaml").write_bytes(bytes(2**20 + 1))
    with pytest.raises(BillfishError, match="larger than the limit of 1 MiB"):
        fetch(site)
