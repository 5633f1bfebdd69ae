from pathlib import Path

import pandas as pd
import pytest

from realtask.analysis.api import analyze
from realtask.analysis.crowd import comparisons
from realtask.analysis.tables import write_tables
from realtask.harness.export import tables_of
from realtask.harness.protocols.crowd import phases
from realtask.harness.protocols.crowd.people import traits
from realtask.harness.runs.simulate import Crowd, simulate
from support import manual
from support.sessions import open_sessions

LARGER = {
    "proposals = 50": "proposals = 15",
    "votes_per_pair = 15": "votes_per_pair = 10",
    "tasks_per_person = 25": "tasks_per_person = 25",
    "most_important = 10": "most_important = 4",
    "quota = 200": "quota = 100",
    "tasks_per_person = 15": "tasks_per_person = 15",
}


@pytest.fixture(scope="module")
def run(small_study, tmp_path_factory):
    run = open_sessions(small_study(LARGER), tmp_path_factory.mktemp("data") / "crowd-demo").run
    simulate(run, Crowd(300, "paper", 0))
    return run


@pytest.fixture(scope="module")
def report(run):
    return analyze(tables_of(run, "simulated"))


def test_the_report_recovers_what_was_simulated(report):
    ranking, learned = report.frames["ranking"], report.frames["learnability"]
    true = {task: traits("paper", 0, int(task[1:])) for task in ranking.task}
    assert ranking.score.corr(ranking.task.map(lambda task: true[task].importance)) > 0.8
    assert set(ranking.selected_for[:4]) <= {"importance", "both"}
    assert set(learned.people) == {100}
    found = set(learned.task[learned.learnable])
    assert found
    assert all(true[task].signal for task in found)
    assert report.results.simulated.all()
    tests = {"Mann-Whitney test", "chi-squared test", "Fisher's exact test", "exact binomial test"}
    assert tests <= set(report.results.test)


def test_the_manuals_command_writes_the_report(run, report, monkeypatch):
    monkeypatch.chdir(run.folder.parent)
    _, command = manual.commands_in(manual.block_with("docs/crowd.md", "realtask analyze"))
    manual.run(*command)
    assert "Can the selected tasks be learned?" in Path("crowd-report/report.html").read_text(
        "utf-8"
    )
    for name in ("ranking", "learnability"):
        saved = pd.read_csv(f"crowd-report/{name}.csv")
        assert list(saved.score) == pytest.approx(list(report.frames[name].score))


def test_exported_tables_give_the_same_results(run, report, tmp_path):
    write_tables(tables_of(run, "simulated"), tmp_path)
    pd.testing.assert_frame_equal(analyze(tmp_path).results, report.results)


def test_a_withheld_task_leaves_the_report(run, report):
    best = report.frames["ranking"].task[0]
    phases.withhold(run, "simulated", best)
    later = analyze(tables_of(run, "simulated"))
    phases.withhold(run, "simulated", best, withheld=False)
    assert best not in set(later.results.scope)
    assert best not in set(later.parts[0].data["proposals"].task)


def test_a_run_that_nobody_has_joined_still_has_a_report(run):
    assert "Nobody has started" in analyze(tables_of(run, "live")).html()


def test_exact_interval_is_the_papers():
    found = comparisons.exact_share("", "", pd.Series([True] * 177 + [False] * 73), 0.05)
    assert (found.ci_low, found.ci_high) == pytest.approx((0.6474, 0.7636), abs=5e-5)


def test_tests_agree_with_r():
    def run_test(test, first, second):
        return test("", "", "", pd.Series(first), pd.Series(second))

    # wilcox.test(c(4, 4, 3, 4, 2, 4), c(1, 2, 2, 3, 0), exact = FALSE)
    found = run_test(comparisons.mann_whitney, [4, 4, 3, 4, 2, 4], [1, 2, 2, 3, 0])
    assert (found.statistic, found.p) == pytest.approx((27.5, 0.02323005), rel=1e-5)
    # fisher.test(matrix(c(9, 3, 2, 8), 2))
    found = run_test(comparisons.fisher, [1] * 9 + [0] * 3, [1] * 2 + [0] * 8)
    assert found.p == pytest.approx(0.02997312, rel=1e-5)
    # chisq.test(rbind(c(20, 10, 10), c(8, 15, 17)))
    first, second = "a" * 20 + "b" * 10 + "c" * 10, "a" * 8 + "b" * 15 + "c" * 17
    found = run_test(comparisons.chi_squared, list(first), list(second))
    assert (found.statistic, found.p) == pytest.approx((7.957672, 0.0187074), rel=1e-5)
    assert "do not vary" in run_test(comparisons.fisher, [1, 1], [1, 1]).note
