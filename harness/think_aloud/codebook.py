"""The run's codes. Codings hold a code's number, so renaming and merging rewrite none of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from realtask.analysis.errors import InputError
from realtask.harness.store.store import Store

FACT = "codebook"
MAX_NAME, MAX_MEANING = 60, 1000


@dataclass
class Code:
    name: str
    meaning: str = ""
    merged_into: int | None = None


class Codebook:
    def __init__(self, stored: Iterable[Mapping[str, Any]] | None) -> None:
        self._codes = [Code(**code) for code in stored or []]

    @property
    def codes(self) -> dict[int, Code]:
        """Those in use, by number."""
        return {n: code for n, code in enumerate(self._codes) if code.merged_into is None}

    def current(self, numbers: Iterable[int]) -> list[int]:
        """What these codes have become through merges."""
        return sorted({self._survivor(number) for number in numbers})

    def number_of(self, name: str) -> int | None:
        wanted = " ".join(name.split()).casefold()
        return next((n for n, code in self.codes.items() if code.name.casefold() == wanted), None)

    def add(self, name: str, meaning: str = "") -> int:
        """Adding the very same code again changes nothing."""
        number = self.number_of(name)
        if number is not None and self._codes[number] == self._checked(name, meaning, number):
            return number
        self._codes.append(self._checked(name, meaning, None))
        return len(self._codes) - 1

    def edit(self, number: int, name: str, meaning: str, shown: Code | None = None) -> None:
        """`shown` is the code as its editor saw it."""
        self._require_in_use(number)
        edited = self._checked(name, meaning, number)
        if shown and self._codes[number] not in (shown, edited):
            raise InputError(
                f"Someone has just changed '{shown.name}'. Read it, and edit it again."
            )
        self._codes[number] = edited

    def merge(self, number: int, into: int) -> None:
        if self._codes[number].merged_into == into:
            return
        if number == self._survivor(into):
            raise InputError("Choose two different codes to merge.")
        self._require_in_use(number, into)
        self._codes[number].merged_into = into

    def stored(self) -> list[dict[str, Any]]:
        return list(map(asdict, self._codes))

    def _require_in_use(self, *numbers: int) -> None:
        if not self.codes.keys() >= set(numbers):
            raise InputError("That code has just been merged into another. Choose again.")

    def _survivor(self, number: int) -> int:
        while (later := self._codes[number].merged_into) is not None:
            number = later
        return number

    def _checked(self, name: str, meaning: str, own: int | None) -> Code:
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME or len(meaning) > MAX_MEANING:
            raise InputError(
                f"Give the code a name of up to {MAX_NAME} characters, and a meaning of up to "
                f"{MAX_MEANING:,}."
            )
        if self.number_of(name) not in (None, own):
            raise InputError(f"There is already a code '{name}'. Use it, or merge the two.")
        return Code(name, meaning.strip())


def codebook_of(store: Store) -> Codebook:
    return Codebook(store.facts().get(FACT))


def change_codebook(store: Store, change: Callable[[Codebook], object]) -> None:
    """Coders take turns, so none overwrites another's change."""

    def changed(stored: Any) -> Any:
        change(book := Codebook(stored))
        return book.stored()

    store.change_fact(FACT, changed)
