"""What the server refuses, over real HTTP."""

import time

import httpx
import psutil
import pytest
from starlette.exceptions import HTTPException
from starlette.requests import Request

from realtask.conditions.content import Bars, Bullets, Highlights, Images, Prose, Table, Text
from realtask.harness.engine.questions import Option, Question
from realtask.harness.engine.timeline import Panel, Screen
from realtask.harness.runs.sessions import Sessions
from realtask.harness.server.limits import ENTRIES_A_MINUTE, EntryRate
from realtask.harness.server.render import Renderer
from realtask.harness.study.load import load_study
from support.servers import Server, answers_at, realtask, wait_until
from support.sessions import entry
from support.studies import edited_study

MARKUP = '"><script>alert(1)</script>'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server("nutrition", tmp_path_factory.mktemp("guards"), console=True) as started:
        yield started


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, timeout=30) as opened:
        yield opened


def test_it_listens_on_loopback_only_and_names_a_busy_port(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [s.laddr.ip for s in sockets if s.status == "LISTEN"] == ["127.0.0.1"] * 2
    second = realtask("serve", "--port", server.port, "--data", server.data)
    assert second.returncode == 1
    assert "Choose another port" in second.stderr


def test_streamlits_other_routes_and_the_runs_files_are_out_of_reach(client):
    hidden = ["_stcore/metrics", "_stcore/agent/openapi.json", "run.sqlite", "img/%00", "img/none"]
    for path in [*hidden, "static/%2e%2e/%2e%2e/config.py", "_stcore/health/%2e%2e/metrics"]:
        assert client.get(path).status_code in (400, 404), path


def test_bad_requests_are_refused_without_a_traceback(server, client):
    joined = client.post("api/enter", json=entry(Sessions(server.run()), "ann").model_dump()).json()
    token = joined["token"]

    def status(**body):
        response = client.post("api/answers", json={"token": token, "answers": []} | body)
        assert "Traceback" not in response.text
        return response.status_code

    assert status(answers=[{"step": 0}]) == 200
    assert status(token=token[:-1] + "é") == status(token="") == 401
    assert status(answers=[{"step": 2, "values": {"answer": "perhaps"}}]) == 422
    assert status(answers=[{"step": 1, "rt_ms": -1}]) == status(answers=[{"step": 10**30}]) == 422
    assert status(token="x" * 2**21) == 413
    for body in (
        b"\xff",
        b"[" * 100_000,
        b'{"token": "x", "answers": [{"step": 1, "rt_ms": NaN}]}',
    ):
        assert client.post("api/answers", content=body).status_code == 422
    assert len(server.answers_of("ann")) == 1
    assert "Traceback" not in server.output


def test_simulated_people_are_taken_only_from_this_machine(server, client):
    body = entry(Sessions(server.run()), None, simulated="").model_dump()
    proxied = client.post("api/enter", json=body, headers={"X-Forwarded-For": "127.0.0.9"})
    assert proxied.json()["reason"] == "bad_link"
    assert "simulated" in client.post("api/enter", json=body).json()


def test_one_address_is_slowed_past_the_limit_until_the_next_minute(monkeypatch):
    def request(address):
        return Request({"type": "http", "client": (address, 1), "headers": []})

    rate, classroom = EntryRate(), request("127.0.0.7")
    monkeypatch.setattr(time, "monotonic", lambda: 60)
    for _ in range(ENTRIES_A_MINUTE):
        rate.count(classroom)
    with pytest.raises(HTTPException, match="429"):
        rate.count(classroom)
    rate.count(request("127.0.0.8"))
    monkeypatch.setattr(time, "monotonic", lambda: 120)
    rate.count(classroom)


def test_the_console_needs_its_key(server):
    link = httpx.URL(server.link("Console"))
    wait_until(lambda: answers_at(link))
    with httpx.Client(base_url=link.copy_with(query=None), follow_redirects=True) as client:
        for path in ("", "_stcore/metrics", "media/x", f"?key={server.run().key('preview')}"):
            assert client.get(path).status_code == 401
        assert client.get(link).status_code == 200
        assert client.get("_stcore/health").status_code == 200


def test_a_studys_text_stays_text_in_the_page(tmp_path):
    words = f"contact = '{MARKUP}'"
    study = edited_study(tmp_path, replace={'contact = "the researcher who invited you"': words})
    renderer = Renderer(load_study(study).config)
    blocks = (
        *(Text(MARKUP), Prose(f"{MARKUP} [x](javascript:alert(1))"), Bullets((MARKUP,))),
        *(Images(("a",), MARKUP, (MARKUP,)), Table(((MARKUP, MARKUP),), (MARKUP,))),
        *(Bars(((MARKUP, 1),), MARKUP), Highlights(((MARKUP, 1), (MARKUP, 0)), MARKUP)),
    )
    question = Question(MARKUP, MARKUP, "choice", (Option(MARKUP, MARKUP),))
    for questions in ((question,), (question, Question(MARKUP, MARKUP, "number", unit=MARKUP))):
        sent = renderer.screen(Screen("name", MARKUP, (Panel(blocks, "ai", MARKUP),), questions))
        assert "&lt;script&gt;" in sent["stage"]
        assert "<script" not in sent["stage"] + sent["form"]
        assert "href" not in sent["stage"]
    assert MARKUP not in renderer.page("run", "")
