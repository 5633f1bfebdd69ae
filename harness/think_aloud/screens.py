"""Puts recording consent and a microphone check before a plan, and the interview after it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from realtask.conditions.content import Prose, Text
from realtask.harness.engine.log import Answer
from realtask.harness.engine.questions import Option, Question
from realtask.harness.engine.timeline import Panel, Screen
from realtask.harness.study.base import reading
from realtask.harness.study.wording import fill
from realtask.harness.think_aloud.config import ThinkAloud

CONSENT = "recording consent"
# The fact that tells the recorder what to do: "check", "record", or "remind" (which records too).
RECORDER = "recorder"


def thinking_aloud(settings: ThinkAloud, task: Iterable[Screen]) -> Iterator[Screen]:
    """The interview comes last, so that it cannot sway a rating or a final choice."""
    consent, wording = settings.consent, settings.wording
    options = (Option("yes", wording.agree), Option("no", wording.decline))
    yield Screen(
        CONSENT,
        consent.title,
        reading(consent),
        (Question("recording", wording.question, "choice", options),),
        facts={"kind": CONSENT, "version": consent.label},
    )
    # Held, so that the server has the decision before a browser asks whether it may record.
    check = (Panel((Prose(wording.check),)),)
    yield Screen(
        "microphone check", wording.check_title, check, held=True, facts={RECORDER: "check"}
    )
    for screen in task:
        is_decision = screen.facts.get("kind") in ("first", "trial")
        yield replace(
            screen, facts=screen.facts | {RECORDER: "remind" if is_decision else "record"}
        )
    for number, (name, topic) in enumerate(settings.interview.items(), 1):
        probes = [Prose("\n".join(f"- {probe}" for probe in topic.probes))] if topic.probes else []
        yield Screen(
            f"interview: {name}",
            fill(wording.interview_title, {"number": number, "count": len(settings.interview)}),
            (
                Panel((Text(topic.prompt, strong=True), *probes)),
                Panel((Text(wording.interview),), "note"),
            ),
            facts={"kind": "interview", RECORDER: "record"},
        )


def is_consent(answer: Answer) -> bool:
    return answer.facts.get("kind") == CONSENT


def agreed_to_recording(answers: Iterable[Answer]) -> bool:
    return any(is_consent(answer) and answer.given["recording"] == "yes" for answer in answers)
