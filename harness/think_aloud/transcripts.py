"""Cuts a transcript into passages, one for each trial or other screen, and keeps it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from realtask.analysis.errors import InputError
from realtask.harness.engine.log import CONSENT_REVOKED, Event
from realtask.harness.store.store import Store
from realtask.harness.think_aloud.audio import recording_of
from realtask.harness.think_aloud.passages import TRANSCRIPT
from realtask.harness.think_aloud.screens import agreed_to_recording
from realtask.harness.think_aloud.timeline import Segment, segments
from realtask.harness.think_aloud.transcript_files import Cue, clock_seconds, read_cues

OVERRUN_S = 30  # Whisper can time its last line to the end of a window this long.


def import_transcript(store: Store, person: str, path: Path, first_trial_at: str = "") -> str:
    """Replaces any earlier transcript, and says what was stored.

    Times are those of the console's audio, unless `first_trial_at` gives the time in another
    recording at which the first trial that counts appeared.
    """
    if store.participant(person).excluded == CONSENT_REVOKED:
        raise InputError(f"{person} revoked their consent, so they can have no transcript.")
    answers = store.answers_of(person)
    if not agreed_to_recording(answers):
        raise InputError(f"{person} did not agree to be recorded, so they can have no transcript.")
    cues, parts = read_cues(path), segments(answers)
    if first_trial_at.strip():
        clock = _other_clock(parts, first_trial_at)
    else:
        clock = _own_clock(store, person, cues)
    spoken: dict[Segment, list[str]] = {}
    for cue in cues:
        if part := _segment_of(parts, clock(cue.start_s), clock(cue.end_s)):
            spoken.setdefault(part, []).append(cue.text)
    if not spoken:
        raise InputError(
            f"Nothing in {path.name} was said while {person} took part. Check the file, and the "
            "time of the first trial."
        )
    passages = [asdict(part) | {"text": "\n".join(lines)} for part, lines in spoken.items()]
    event = Event(person, TRANSCRIPT, "", {"passages": passages}, time.time())
    store.add_events([event], replace=True)
    kept = sum(map(len, spoken.values()))
    trials = [part for part in parts if part.position]
    return (
        f"Cut {kept:,} lines into {len(spoken)} passages, with speech on "
        f"{sum(part in spoken for part in trials)} of {len(trials)} trials."
    ) + f" Lines outside the answered screens, left out: {len(cues) - kept:,}." * (kept < len(cues))


def _own_clock(store: Store, person: str, cues: Sequence[Cue]) -> Callable[[float], float]:
    recording, last = recording_of(store, person), max(cue.end_s for cue in cues)
    if not recording or last > recording.seconds + OVERRUN_S:
        raise InputError(
            f"The transcript lasts {last:,.0f} s, but {person} has {recording.seconds:,.0f} s of "
            "audio here. If it comes from another recording, such as Zoom's, give the time in it "
            "at which the first trial appeared."
        )
    return recording.clock_at


def _other_clock(parts: Sequence[Segment], first_trial_at: str) -> Callable[[float], float]:
    offset_s = clock_seconds(first_trial_at)
    if offset_s is None:
        raise InputError(f"'{first_trial_at}' is not a time. Write it like 2:35 or 0:02:35.5.")
    first = next((part for part in parts if part.position), None)
    if first is None:
        raise InputError("This person has answered no trial, so there is nothing to line up with.")
    return lambda second: first.start_ms + 1000 * (second - offset_s)


def _segment_of(parts: Sequence[Segment], start_ms: float, end_ms: float) -> Segment | None:
    """A line is never split: it goes to the segment that holds most of it."""

    def overlap(part: Segment) -> float:
        return min(max(end_ms, start_ms + 1), part.end_ms) - max(start_ms, part.start_ms)

    best = max(parts, key=overlap)
    return best if overlap(best) > 0 else None
