"""Finds words that give away what a person is asked to work out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from realtask.conditions.content import AnyBlock, words_in
from realtask.harness.protocols.advice.conditions import ArmPlan, conditions_of
from realtask.harness.protocols.advice.config import AdviceConfig
from realtask.harness.protocols.advice.materials import Material, TaskName, designs_shown
from realtask.harness.study.problems import RowProblems
from realtask.stimuli.bank import Item

RELIABLE = 0.9
EVERYDAY = re.compile(r"yes|no|true|false|.{1,2}|[\d.,-]+", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Sighting:
    """The answers that one text names, beside the answer that it must keep secret."""

    row: int
    named: frozenset[str]
    secret: str
    is_error: bool = False


class Spotter:
    def __init__(self, config: AdviceConfig) -> None:
        self.options = options = config.task.options
        self.spellings = {v.lower(): v for v in options if not EVERYDAY.fullmatch(v)}
        self.spellings |= {label.lower(): value for value, label in options.items()}
        longest_first = sorted(self.spellings, key=len, reverse=True)
        self.pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    def named(self, texts: Iterable[str], secret: str) -> frozenset[str]:
        text = "\n".join(texts).lower()
        if self.options:
            return frozenset(self.spellings[word] for word in self.pattern.findall(text))
        numbers = {float(number.replace(",", ".")) for number in _NUMBER.findall(text)}
        return frozenset([secret] if float(secret) in numbers else [])

    def leaking(self, sightings: Sequence[Sighting], strict: bool = True) -> list[int]:
        """The rows that name only their secret, if naming one answer reliably points to it.

        A heading that names the same answer on every item points nowhere. An everyday word, such
        as "no" or a number, counts only when most items have it.
        """
        lone = [each for each in sightings if len(each.named) == 1]
        groups = defaultdict(list)
        for each in lone:
            groups[each.secret, each.is_error].append(each.secret in each.named)
        if any(fmean(hits) < RELIABLE for hits in groups.values()):
            return []
        hits = [each for each in lone if each.secret in each.named]
        if len(hits) * 2 <= len(sightings):
            hits = [h for h in hits if not EVERYDAY.fullmatch(self.options.get(h.secret, "0"))]
            hits = hits if strict else []
        return [each.row for each in hits]


def find_leaks(
    config: AdviceConfig,
    plans: Mapping[str, ArmPlan],
    items: Sequence[Item],
    materials: Sequence[Material],
    problems: RowProblems,
) -> None:
    spotter = Spotter(config)
    for task, name in designs_shown(plans):
        if name not in config.designs or config.designs[name].may_name_answers:
            continue
        seen = list(_sightings(spotter, task, name, items, materials))
        rows = _decision_leaks(spotter, seen) if task == "proxy" else _truth_leaks(spotter, seen)
        secret = "the AI's decision in the proxy task" if task == "proxy" else "the true answer"
        for row in rows:
            problems.add(
                row,
                f"design '{name}' gives away {secret}. Reword it; or, if you mean it to, set "
                f"designs.{name}.may_name_answers = true.",
            )
    if any(condition.task == "actual" for condition in conditions_of(plans)):
        _item_leaks(spotter, [item for item in items if item.truth], problems)


def _decision_leaks(spotter: Spotter, seen: Sequence[Sighting]) -> list[int]:
    """Of two answers, always naming the one not given tells as much as naming the decision."""
    rows = spotter.leaking(seen)
    if rows or len(spotter.options) != 2:
        return rows
    other = dict(zip(spotter.options, reversed(spotter.options), strict=True))
    return spotter.leaking([replace(s, secret=other[s.secret]) for s in seen], strict=False)


def _truth_leaks(spotter: Spotter, seen: Sequence[Sighting]) -> list[int]:
    """Where the AI is right, its decision is the truth: only an error can tell them apart."""
    shows_in_error = any(each.is_error and each.named == {each.secret} for each in seen)
    return spotter.leaking(seen) if shows_in_error else []


def _sightings(
    spotter: Spotter,
    task: TaskName,
    name: str,
    items: Sequence[Item],
    materials: Sequence[Material],
) -> Iterator[Sighting]:
    def words(blocks: Iterable[AnyBlock]) -> list[str]:
        return [text for block in blocks for text in words_in(block)]

    for item, material in zip(items, materials, strict=True):
        for version in filter(None, (material.right, material.wrong)):
            secret = version.decision if task == "proxy" else material.truth
            # An explanation may quote the item, which people can read anyway.
            if not spotter.named([item.text, *item.features.values()], secret):
                named = spotter.named(
                    words(version.explanations.get(task, {}).get(name, ())), secret
                )
                yield Sighting(item.row, named, secret, version is material.wrong)


def _item_leaks(spotter: Spotter, items: Sequence[Item], problems: RowProblems) -> None:
    """A column of labels that was left among the features, or copied into the alt text."""
    shown = [n for n in items[0].columns if n == "alt" or n.startswith("feature.")] if items else []
    for column in shown:
        seen = [
            Sighting(i.row, spotter.named([i.columns[column]], i.truth), i.truth) for i in items
        ]
        is_copy = all(item.columns[column] == item.columns["truth"] for item in items)
        rows = [item.row for item in items] if is_copy else spotter.leaking(seen, column == "alt")
        for row in rows:
            problems.add(row, f"'{column}' shows people the true answer. Reword or remove it.")
