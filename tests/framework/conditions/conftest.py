import functools
import http.server
import threading

import pytest

from billfish.conditions import catalogue, server
from billfish.conditions.database import Database
from billfish.conditions.folder import write_tag


@pytest.fixture(autouse=True)
def database(tmp_path, monkeypatch):
    """The user's database, moved with the cache and the working folder out of harm's way."""
    path = tmp_path / "mes données #1?" / "conditions.sqlite"
    monkeypatch.setenv("BILLFISH_CONDITIONS_DB", str(path))
    monkeypatch.setenv("BILLFISH_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return Database(path)


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """A stand-in for the shipped folder, with a published tag "base"."""
    folder = tmp_path / "shipped"
    write_tag(folder, "base", {"nets": b"base nets", "beam": b"base beam"}, publish=True)
    monkeypatch.setattr(catalogue, "shipped_folder", lambda kind: folder)
    return folder


class Site(http.server.ThreadingHTTPServer):
    """A static server on loopback. Each of `faults` spoils one answer."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), functools.partial(_Handler, directory=folder.parent))
        self.folder, self.requests, self.faults = folder, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/{folder.name}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path.rpartition("/")[2])
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault is None:
            super().do_GET()
        elif fault == "cut":
            with self.send_head() as file:
                self.wfile.write(file.read()[:-5])
        else:
            self.send_error(fault)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A server with a published tag "remote"."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(server, "RETRY_WAITS", (0, 0))
    folder = tmp_path / "www" / "nos étiquettes"
    write_tag(folder, "remote", {"nets": b"remote nets", "beam": b"remote beam"}, publish=True)
    site = Site(folder)
    yield site
    site.stop()
