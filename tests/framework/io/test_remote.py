"""Inputs and outputs by URL, against an HTTP server on loopback."""

import functools
import http.server
import threading
from pathlib import Path

import fsspec
import pytest
from support.jobs import table, write_events

import billfish as bf
from billfish.io import remote

pytest.importorskip("aiohttp")

STEERING = {"tables": {"jets": {"collection": "Jets", "columns": ["px"]}}, "batch_size": 30}


class Plain(http.server.SimpleHTTPRequestHandler):
    """Sends only whole files, and stores none."""

    def log_message(self, *arguments):
        pass


class Storage(Plain):
    def do_GET(self):
        if not (wanted := self.headers["Range"]):
            return super().do_GET()
        first, last = map(int, wanted.removeprefix("bytes=").split("-"))
        self._answer(206, self._file.read_bytes()[first : last + 1])

    def do_PUT(self):
        self._file.write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        self._answer(201)

    def do_DELETE(self):
        self._file.unlink()
        self._answer(204)

    @property
    def _file(self):
        return Path(self.translate_path(self.path))

    def _answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(handler):
        handler = functools.partial(handler, directory=tmp_path)
        servers.append(server := http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    write_events(tmp_path / "a.root", 100)
    write_events(tmp_path / "b.root", 50, first=100)
    bf.run(STEERING, tmp_path / "?.root", tmp_path / "local.root")
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(("handler", "workers"), [(Plain, 1), (Storage, 1), (Storage, 2)])
def test_inputs(serve, tmp_path, handler, workers):
    url = serve(handler)
    bf.run(STEERING, [f"{url}/a.root", f"{url}/b*.root"], tmp_path / "out.root", workers=workers)
    assert table(tmp_path / "out.root", "jets") == table(tmp_path / "local.root", "jets")
    assert len(bf.open(f"{url}/b.root")) == 50
    with pytest.raises(bf.BillfishError, match="c.root: no such file"):
        bf.run(STEERING, f"{url}/c.root")


@pytest.mark.parametrize("protocol", ["http", "file"])
def test_an_output_is_sent_when_it_is_complete(serve, tmp_path, protocol):
    url = f"{serve(Storage) if protocol == 'http' else tmp_path.as_uri()}/out.root"
    assert bf.run(STEERING, tmp_path / "?.root", url).output == url
    assert table(tmp_path / "out.root", "jets") == table(tmp_path / "local.root", "jets")
    assert not list(tmp_path.glob(".*"))
    with pytest.raises(bf.BillfishError, match="--overwrite"):
        bf.run(STEERING, tmp_path / "a.root", url)


def test_a_server_that_stores_nothing_is_refused_at_the_start(serve, tmp_path):
    class Never(bf.Processor):
        def process(self, event):
            raise AssertionError

    with pytest.raises(bf.BillfishError, match="out.root: cannot write it: 501"):
        bf.run([Never()], tmp_path / "a.root", f"{serve(Plain)}/out.root")


def test_an_input_is_protected_under_its_url_too(serve, tmp_path):
    path = tmp_path / "a.root"
    for source, target in [(path, f"file://{path}"), (f"file://{path}", path)]:
        with pytest.raises(bf.BillfishError, match="also an input"):
            bf.run(STEERING, source, target, overwrite=True)


def test_an_output_reaches_other_file_systems(serve, tmp_path):
    bf.run(STEERING, tmp_path / "?.root", "memory://sent/out.root", overwrite=True)
    memory = fsspec.filesystem("memory")
    assert memory.ls("sent", detail=False) == ["/sent/out.root"]
    memory.get_file("sent/out.root", tmp_path / "out.root")
    assert table(tmp_path / "out.root", "jets") == table(tmp_path / "local.root", "jets")


@pytest.mark.parametrize(("fault", "told"), [("dies", "cannot read it"), ("changes", "changed")])
def test_a_fault_of_the_server_in_mid_job_is_named(serve, tmp_path, monkeypatch, fault, told):
    class Failing(Storage):
        is_down = False

        def do_GET(self):
            return None if Failing.is_down else super().do_GET()

    class Strikes(bf.Processor):
        def process_batch(self, batch):
            if fault == "dies":
                Failing.is_down = True
            else:
                (tmp_path / "b.root").write_bytes((tmp_path / "local.root").read_bytes())

    url = serve(Failing)
    monkeypatch.setattr(remote, "_block", remote._block.__wrapped__)  # as for large files
    with pytest.raises(bf.BillfishError, match=rf"^{url}/[ab].root: .*{told}"):
        bf.run([Strikes()], [f"{url}/a.root", f"{url}/b.root"])
