import time

import pytest
from starlette.testclient import TestClient

from realtask.analysis.errors import InputError
from realtask.analysis.tables import read_tables, write_tables
from realtask.harness.export import tables_of
from realtask.harness.runs.recruitment import check_secrets, links
from realtask.harness.server.app import RoutesFirst
from realtask.harness.server.render import Renderer
from realtask.harness.server.routes import Routes
from realtask.harness.study.load import load_study
from support.sessions import PROLIFIC, arrive, entry, open_sessions, replies, take_part
from support.studies import SHORT, edited_study

ANN = "5f8a1c2b3d4e5f6a7b8c9d0e"
SONA = """[recruitment]
platform = "sona"
return_url = "https://school.example/webstudy_credit.aspx?experiment_id=12"
"""


def desk_for(folder, recruitment):
    return open_sessions(
        edited_study(folder / "study", end=recruitment, replace=SHORT), folder / "data"
    )


def test_prolific_gets_a_code_for_each_outcome(tmp_path):
    sessions = desk_for(tmp_path, PROLIFIC + "target = 1")
    endings = [
        arrive(sessions, "declines", agrees=False).ending,
        take_part(sessions, "careless", attentive=False).ending,
        take_part(sessions, ANN).ending,
        arrive(sessions, "too-late", agrees=None).ending,
    ]
    assert [ending.code for ending in endings] == ["NOPE1", "FAIL1", "DONE1", "FULL1"]
    assert endings[2].link == "https://app.prolific.com/submissions/complete?cc=DONE1"
    assert arrive(sessions, ANN.upper()).ending == endings[2]
    assert sorted(sessions.store.recruit_ids().values()) == [ANN, "careless"]
    assert (
        "PROLIFIC_PID={{%PROLIFIC_PID%}}" in links(sessions.run, "https://study.example")["pilot"]
    )


@pytest.mark.parametrize("recruitment", [PROLIFIC, SONA, ""], ids=["prolific", "sona", "open"])
def test_a_placeholder_is_never_taken_for_an_id(tmp_path, recruitment):
    sessions = desk_for(tmp_path, recruitment)
    for unfilled in (
        "{{%PROLIFIC_PID%}}",
        "%SURVEY_CODE%",
        "PARTICIPANT_ID",
        "${e://id}",
        "",
        "=1+1",
    ):
        assert arrive(sessions, unfilled).ending.reason == "bad_link"
    assert arrive(sessions, "1234", pilot="guess").ending.reason == "bad_link"
    assert arrive(sessions, "1234", simulated="").ending.reason == "bad_link"
    assert (arrive(sessions, None, agrees=None).ending is None) == (recruitment == "")
    assert sessions.store.participants("live", "pilot", "simulated") == []


def test_sona_is_credited_with_a_token_that_is_stored_nowhere(tmp_path, monkeypatch):
    sessions = desk_for(tmp_path, SONA)
    with pytest.raises(InputError, match="REALTASK_SONA_TOKEN"):
        check_secrets(sessions.config.recruitment)
    monkeypatch.setenv("REALTASK_SONA_TOKEN", "hush-hush")
    link = take_part(sessions, "40123").ending.link
    assert link.endswith("?experiment_id=12&credit_token=hush-hush&survey_code=40123")
    assert arrive(sessions, "40124", agrees=False).ending.link == ""
    assert not any(b"hush-hush" in path.read_bytes() for path in (tmp_path / "data").iterdir())
    with pytest.raises(InputError, match="the credit token is a secret"):
        load_study(edited_study(tmp_path / "b", end=SONA.replace("=12", "=12&credit_token=x")))


def test_a_generic_panel_gets_its_id_back_safely(tmp_path):
    sessions = desk_for(
        tmp_path,
        '[recruitment]\nplatform = "generic"\nid_parameter = "uid"\n'
        'return_url = "https://panel.example/back?u={id}&s={outcome}"',
    )
    link = take_part(sessions, None, UID="a+b@c").ending.link
    assert link == "https://panel.example/back?u=a%2Bb%40c&s=finished"


def test_exports_hold_no_id_code_or_key_and_free_text_is_inert(tmp_path):
    sessions = desk_for(tmp_path, PROLIFIC)
    person = take_part(sessions, ANN, text=f'=HYPERLINK("x") my id is {ANN.upper()}').person
    write_tables(tables_of(sessions.run, "live"), tmp_path / "out")
    saved = "".join(path.read_text("utf-8") for path in (tmp_path / "out").iterdir())
    assert '"\'=HYPERLINK(""x"") my id is [id removed]"' in saved
    secrets = [
        ANN,
        "DONE1",
        sessions.store.facts()["secret"],
        sessions.token(person.id),
        person.seed,
    ]
    for secret in [*secrets, sessions.run.key("console"), sessions.run.key("pilot")]:
        assert secret.lower() not in saved.lower()


def test_prolific_is_sent_no_code_that_it_does_not_know_and_no_clock_is_left_running(tmp_path):
    sessions = desk_for(tmp_path, '[recruitment]\nplatform = "prolific"\ncodes.finished = "DONE1"')
    careless = take_part(sessions, "careless", attentive=False)
    assert (careless.ending.code, careless.ending.link[-8:]) == ("DONE1", "cc=DONE1")
    assert arrive(sessions, None, pilot=sessions.run.key("pilot")).person.mode == "pilot"
    endings = [arrive(sessions, ANN, agrees=False).ending]
    endings.append(sessions.withdraw(sessions.token(careless.person.id)).ending)
    sessions.store.set_fact("paused", True)
    endings.append(arrive(sessions, ANN).ending)
    for ending in endings:
        shown = Renderer(sessions.config).ending(ending)["ending"]
        assert (ending.code, ending.link) == ("", "")
        assert "return your submission" in shown
        assert "again later" not in shown
    assert "scrambled form of your id" in Renderer(sessions.config).consent()["stage"]


@pytest.mark.parametrize(
    "filler", ["Replace this with the approved text.", "TODO", "Lorem ipsum.", "[Your university]"]
)
def test_the_placeholder_consent_never_reaches_a_platform(tmp_path, filler):
    placeholder = {"This research study is about": filler}
    with pytest.raises(InputError, match=r"consent\.text: it is still the placeholder"):
        load_study(edited_study(tmp_path, end=PROLIFIC, replace=placeholder))


@pytest.mark.parametrize(
    ("edit", "is_open"),
    [
        ({}, False),
        ({"This research study is about": "TBD"}, False),
        ({'version = "1"': 'version = "IRB-27"'}, True),
        ({"This research study": "[Your rights](https://example.org). This study"}, True),
    ],
)
def test_nobody_on_another_machine_is_asked_to_sign_a_sample_consent(tmp_path, edit, is_open):
    sessions = open_sessions(
        edited_study(tmp_path / "study", replace=SHORT | edit), tmp_path / "data"
    )
    app = RoutesFirst(None, Routes(sessions))

    def joins(address, **options):
        client = TestClient(app, client=(address, 1))
        sent = entry(sessions, None, browser=f"browser-{address[:3]}", **options).model_dump()
        return "token" in client.post("/api/enter", json=sent).json()

    assert joins("127.0.0.1")
    assert joins("192.0.2.1", preview=sessions.run.key("preview"))
    assert joins("192.0.2.1") == is_open


def test_an_answer_before_its_wait_is_over_is_flagged(tmp_path, monkeypatch):
    waiting = {"[arms.actual]": '[arms.actual]\ntiming = "after_wait"\nwait_seconds = 300'}
    study = edited_study(tmp_path / "study", replace=SHORT | waiting, arms=["actual"])
    sessions = open_sessions(study, tmp_path / "data")
    people = [arrive(sessions, who).person for who in ("claims-to-wait", "instant", "patient")]
    for person, rt_ms in zip(people, (301_000, 0, 301_000), strict=True):
        for reply in replies(sessions, person):
            sent = sessions.token(person.id), [reply.model_copy(update={"rt_ms": rt_ms})]
            assert sessions.submit_without_waiting(*sent) or sessions.submit(*sent)
        later = time.time() + 6000
        monkeypatch.setattr(time, "time", lambda later=later: later)
    flags = tables_of(sessions.run, "live").participants["flags"]
    assert list(flags) == ["skipped_wait", "skipped_wait", ""]


def test_a_nul_stored_by_format_1_does_not_block_the_tables(tmp_path, monkeypatch):
    monkeypatch.setattr("realtask.harness.engine.questions.storable", str)
    sessions = open_sessions(edited_study(tmp_path / "study", end=PROLIFIC), tmp_path / "data")
    take_part(sessions, "ann", text="no\0ne")
    write_tables(tables_of(sessions.run, "live"), tmp_path / "tables")
    assert "none" in set(read_tables(tmp_path / "tables").extra["responses"].response)
