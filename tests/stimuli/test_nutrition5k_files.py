"""Downloads that go wrong, and output folders that hold other files."""

import io
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import httpx
import pytest
from PIL import Image

from realtask.analysis.errors import InputError
from realtask.stimuli.nutrition5k import output, photos, source
from realtask.stimuli.nutrition5k.bank import build_bank

_buffer = io.BytesIO()
Image.linear_gradient("L").save(_buffer, "PNG")
PNG = _buffer.getvalue()
WHOLE, CUT_SHORT = (200, PNG, len(PNG)), (200, PNG[:100], len(PNG))


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(source, "RETRY_PAUSES", (0, 0))


@pytest.fixture
def server():
    """Gives its `replies` in turn, each a status, a body and the length to announce."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = self.server.replies.pop(0)
            self.send_response_only(status)
            self.send_header("Content-Length", length)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.url = f"http://127.0.0.1:{running.server_port}"
        Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def fetch(server, tmp_path):
    with httpx.Client() as client:
        yield lambda: source.Download(server.url, tmp_path, client).read("a.png", photos.decode)


def test_passing_faults_are_retried_and_the_file_is_then_kept(server, fetch):
    server.replies = [CUT_SHORT, (503, b"", 0), WHOLE]
    assert fetch().size == fetch().size == (256, 256)
    assert server.replies == []


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (CUT_SHORT, "Cannot download.*resume"),
        ((200, PNG[:100], 100), "not a whole PNG"),
        ((200, b"<html>", 6), "sign-in page"),
        ((403, b"", 0), "403 Forbidden"),
    ],
)
def test_a_bad_reply_is_never_kept(server, fetch, tmp_path, reply, message):
    server.replies = [reply] * 3
    with pytest.raises(InputError, match=message):
        fetch()
    assert list(tmp_path.iterdir()) == []


def test_a_kept_file_that_was_damaged_is_fetched_again(server, fetch, tmp_path):
    server.replies = [WHOLE, WHOLE]
    fetch()
    [kept] = tmp_path.rglob("a.png")
    kept.write_bytes(PNG[:100])
    fetch()
    assert kept.read_bytes() == PNG


def test_a_server_without_the_data_set_is_named(server, tmp_path):
    server.replies = [(404, b"", 0)]
    with pytest.raises(InputError, match=r"has no metadata/.*--url"):
        build_bank(tmp_path, server.url)


def test_no_network_suggests_a_local_copy(tmp_path):
    def offline(request):
        raise httpx.ConnectError("Name or service not known")

    client = httpx.Client(transport=httpx.MockTransport(offline))
    with pytest.raises(InputError, match=r"Check the network.*--from"):
        source.Download("http://127.0.0.1", tmp_path, client).read("a.png", photos.decode)


def test_a_folder_given_as_the_address_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a web address"):
        build_bank(tmp_path, str(tmp_path))


@pytest.mark.parametrize(("name", "message"), [("absent", "no folder"), (".", "has no metadata/")])
def test_a_wrong_folder_is_named(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        build_bank(tmp_path / "out", tmp_path / name)
    assert not (tmp_path / "out").exists()


def publish(out, image):
    staged = out / output.UNFINISHED / "bank"
    (staged / "images").mkdir(parents=True)
    for name in (*output.TEXTS, f"images/{image}"):
        (staged / name).write_text(image)
    output.publish(staged, out)


def test_someone_elses_folder_is_refused_before_anything_is_read(tmp_path):
    (tmp_path / "items.csv").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        build_bank(tmp_path, tmp_path / "absent")
    with pytest.raises(InputError, match="is a file"):
        build_bank(tmp_path / "items.csv", tmp_path / "absent")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_rebuild_replaces_only_its_own_files(tmp_path):
    publish(tmp_path, "old.webp")
    (tmp_path / "images/mine.webp").write_text("mine")
    publish(tmp_path, "new.webp")
    assert {file.name for file in (tmp_path / "images").iterdir()} == {"mine.webp", "new.webp"}
    assert (tmp_path / "items.csv").read_text() == "new.webp"


def test_an_edited_bank_is_not_replaced(tmp_path):
    publish(tmp_path, "old.webp")
    (tmp_path / "items.csv").write_text("edited")
    with pytest.raises(InputError, match=r"items\.csv has been edited"):
        publish(tmp_path, "new.webp")
    assert (tmp_path / "items.csv").read_text() == "edited"
    assert (tmp_path / "images/old.webp").exists()
