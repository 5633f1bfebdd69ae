"""A person's audio: pieces of plain samples, each stamped by the clock that times their answers.

Every piece stands alone, so a reload or a lost piece shifts nothing, and all of them make one WAV
file that any player can seek in and any transcriber can read.
"""

import io
import time
import wave
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from realtask.harness.engine.log import Event
from realtask.harness.store.store import Store

AUDIO = "audio"
RATE = 16_000  # Mono, 16 bits: what speech recognisers work on.
SAMPLE_BYTES = 2
HEADER_BYTES = 44
PIECE_SECONDS = 2
MAX_PIECE_BYTES = PIECE_SECONDS * RATE * SAMPLE_BYTES
MAX_MINUTES = 120
MAX_PIECES = MAX_MINUTES * 60 // PIECE_SECONDS
LONGEST_GAP_MS = 3000  # A longer break in the recording is shortened to this much silence.


class RecordingFull(Exception):
    """The person's recording has reached its limit."""


def add_piece(store: Store, person: str, at_ms: int, samples: bytes) -> None:
    """A piece is named by its time, so one that is sent twice is stored once."""
    if len(store.events(AUDIO, person)) >= MAX_PIECES:
        raise RecordingFull
    data = {"at_ms": at_ms, "ms": 1000 * len(samples) / (RATE * SAMPLE_BYTES)}
    store.add_events([Event(person, AUDIO, f"{at_ms:015}", data, time.time())], samples)


class Recording:
    """Lays pieces, in order of time, along one file, and converts between its time and theirs."""

    def __init__(self, pieces: Sequence[Event]) -> None:
        self.pieces = pieces
        starts = [piece.data["at_ms"] for piece in pieces]
        ends = [piece.data["at_ms"] + piece.data["ms"] for piece in pieces]
        # Two tabs can record at once. The later piece then cuts the earlier one short.
        self.spans = list(zip(starts, map(min, ends, [*starts[1:], np.inf]), strict=True))
        self._clock_ms = np.array(self.spans, float).ravel()
        steps = np.diff(self._clock_ms, prepend=self._clock_ms[:1])
        self._file_s = np.cumsum(steps.clip(max=LONGEST_GAP_MS)) / 1000 if pieces else np.zeros(1)

    def __bool__(self) -> bool:
        return bool(self.pieces)

    @property
    def seconds(self) -> float:
        return float(self._file_s[-1])

    def second_of(self, at_ms: float) -> float:
        return float(np.interp(at_ms, self._clock_ms, self._file_s))

    def clock_at(self, second: float) -> float:
        return float(np.interp(second, self._file_s, self._clock_ms))

    def recorded_ms(self, start_ms: float = -np.inf, end_ms: float = np.inf) -> float:
        edges = self._clock_ms.clip(start_ms, end_ms)
        return float((edges[1::2] - edges[::2]).sum())

    @property
    def wav_size(self) -> int:
        return _place(self.seconds)

    def wav_parts(self, store: Store, start: int, stop: int) -> Iterator[bytes]:
        """Bytes `start` to `stop` of the WAV file. Only the pieces that they reach are read."""
        yield self._header()[start:stop]
        places = map(_place, [*self._file_s[::2], self.seconds])
        for piece, (first, last) in zip(self.pieces, pairwise(places), strict=True):
            if first < stop and start < last:
                samples = store.attachment(piece).ljust(last - first, b"\0")
                yield samples[max(start - first, 0) : min(stop, last) - first]

    def wav(self, store: Store) -> bytes:
        return b"".join(self.wav_parts(store, 0, self.wav_size))

    def _header(self) -> bytes:
        file = io.BytesIO()
        with wave.open(file, "wb") as writer:
            writer.setparams((1, SAMPLE_BYTES, RATE, round(self.seconds * RATE), "NONE", ""))
            writer.writeframesraw(b"")
            return file.getvalue()  # Closing would set the length to what was written.


def _place(second: float) -> int:
    return HEADER_BYTES + round(second * RATE) * SAMPLE_BYTES


def recording_of(store: Store, person: str) -> Recording:
    return Recording(store.events(AUDIO, person))
