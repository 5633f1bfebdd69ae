"""People who go to the sessions without a browser."""

from realtask.harness.engine.timeline import unpack
from realtask.harness.runs.messages import Entry, Reply
from realtask.harness.runs.run import start_run
from realtask.harness.runs.sessions import Sessions
from realtask.harness.study.load import load_with_sources

PROLIFIC = """
[recruitment]
platform = "prolific"
codes = { finished = "DONE1", no_consent = "NOPE1", failed_checks = "FAIL1", study_full = "FULL1" }
"""


def open_sessions(study, data, db=None, **options):
    return Sessions(start_run(data, *load_with_sources(study), db, **options))


def entry(sessions, who, agrees=True, browser="a-browser", **parameters):
    is_prolific = sessions.config.recruitment.platform == "prolific"
    named = {"PROLIFIC_PID" if is_prolific else "id": who} if who is not None else {}
    consent = sessions.config.consent.label
    return Entry(parameters=named | parameters, browser=browser, agrees=agrees, consent=consent)


def arrive(sessions, who, **options):
    return sessions.enter(entry(sessions, who, **options), is_local=False)


def replies(sessions, person, attentive=True, text="Fine.", last_option=False):
    """A valid answer to each of the person's screens: its first option, or its last."""

    def value(question):
        if question.expect is not None:
            return question.expect if attentive else "1"
        return question.options[-last_option].value if question.options else text

    return [
        Reply(step=step, values={q.name: value(q) for q in screen.questions}, rt_ms=1500)
        for step, screen in enumerate(unpack(sessions.store.timeline(person.id))[:-1])
    ]


def take_part(sessions, who, steps=None, attentive=True, text="Fine.", **options):
    """Enrol, answer `steps` screens or else all, and return where that leaves the person."""
    person = arrive(sessions, who, **options).person
    return sessions.submit(
        sessions.token(person.id), replies(sessions, person, attentive, text)[:steps]
    )
