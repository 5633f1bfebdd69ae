"""The stand-alone workbench's table and search, which last from one start to the next."""

from collections.abc import Callable
from pathlib import Path
from threading import RLock

from realtask.conditions.proxy_target.proxy import Proxy
from realtask.conditions.proxy_target.scoring import Scorer
from realtask.conditions.proxy_target.search import Search
from realtask.harness.protocols.proxy_target.survey_file import Roles, SurveyFile
from realtask.harness.workbench.save_file import SaveFile
from realtask.stimuli.survey.direction import Opposed, find_opposed
from realtask.stimuli.survey.factors import factors_of, find_loadings


class Workbench:
    """There is one search, whatever the columns, and every browser tab shares it."""

    def __init__(self, file: SurveyFile, roles: Roles, path: Path) -> None:
        self.file, self.path = file, path
        self.scorer: Scorer | None = None
        self.notes: list[str] = []
        self.opposed: dict[str, Opposed] = {}
        self.draft: Roles | None = None  # What the form for choosing columns holds so far.
        self._lock = RLock()
        self._save_file = SaveFile(path)
        self._saved = saved = self._save_file.read()
        asked = file.named(roles)
        roles, saved.asked = _taken_up(saved.roles, saved.asked, asked), asked
        known = Roles(*([name for name in role if name in file.variables] for role in roles))
        if known.outcomes and list(map(len, known)) == list(map(len, roles)):
            self.open(roles)
        else:  # The page asks, since a guess at columns that have gone would change every score.
            self.draft = known
            if not path.exists():
                saved.roles = known
                self._save_file.write(saved)

    @property
    def roles(self) -> Roles:
        return self._saved.roles

    def open(self, roles: Roles) -> None:
        """Begin the search, or take it up, on these columns."""
        survey, notes = self.file.survey(roles)
        loadings, scorer = find_loadings(survey), Scorer(survey)
        with self._lock:
            self._factors, self.opposed = factors_of(loadings), find_opposed(survey, loadings)
            self.scorer, self.notes, self.draft = scorer, notes, None
            self._saved.roles = self.file.named(roles)
            self._saved.join_searches(survey)
            if not self._saved.events:
                self.make(lambda search: search.start(Proxy(), "balanced", "macro_f1", {}))
            self.make(Search.reopen)
            self._save_file.write(self._saved)

    def make(self, move: Callable[[Search], None]) -> Search:
        with self._lock:
            assert self.scorer
            search = Search(self.scorer, self._factors, self._saved.events)
            move(search)
            if search.new:
                self._saved.events += (event for event in search.new if event["action"] != "shown")
                self._save_file.write(self._saved)
            return search


def _taken_up(kept: Roles, asked_before: Roles, asked: Roles) -> Roles:
    """Choices made on the page are kept, unless the command line has changed since."""
    new = Roles(
        *(now if now != then else [] for now, then in zip(asked, asked_before, strict=True))
    )
    outcomes = new.outcomes or kept.outcomes
    others = [name for name in kept.predictors if name not in outcomes]
    # An empty list would mean every column, so a clash that leaves no predictor is left to fail.
    predictors = new.predictors or others or asked.predictors or kept.predictors
    reverse = new.reverse or [name for name in kept.reverse if name in outcomes]
    return Roles(outcomes, predictors, reverse)
