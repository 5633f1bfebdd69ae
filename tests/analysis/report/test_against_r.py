"""Every kind of test against R 4 with afex 1.2.1.

The values were computed once from the tables below, saved with `write_tables`, where `t` is
trials.csv with `y = correct` and `ok = ai == truth`, and `r` is ratings.csv with `y = value`. Each
ANOVA names its part of the call

    aov_ez("participant", "y", DATA, between =, within =, fun_aggregate = mean,
           anova_table = list(es = "pes"))

whose defaults are type III sums of squares and the Greenhouse-Geisser correction.
"""

import numpy as np
import pytest
from pytest import approx

from realtask.analysis import analyze
from realtask.analysis.design.cells import differences
from realtask.analysis.stats import anova, estimates
from realtask.analysis.stats.bayes import bayes_factor
from support.advice_tables import NO_DESIGN, THREE, Arm, made, row

RM, MIXED, ONE_WAY = "repeated-measures ANOVA", "mixed ANOVA", "one-way ANOVA"


@pytest.fixture(scope="module")
def two():
    return analyze(
        made(
            Arm("proxy", 14, "proxy", accuracy={"a": 0.8}, trust={"a": 3.6}),
            Arm("actual", 11, trust={"b": 3.5}),
            Arm("advice", 7, orders=NO_DESIGN),
            Arm("alone", 6, orders=NO_DESIGN, ai=False, accuracy={None: 0.5}),
        )
    )


@pytest.fixture(scope="module")
def three():
    proxy = Arm("proxy", 12, "proxy", THREE, accuracy={"c": 0.85})
    actual = Arm("actual", 9, orders=THREE, trust={"b": 3.8})
    return analyze(made(proxy, actual, Arm("later", 7, orders=THREE), seed=2))


# fmt: off
AFEX = [  # study, (scope, measure, effect, test), (F, df1, df2, p, partial eta squared)
    # subset(t, arm == "proxy"), within = "design"
    ("two", ("proxy", "accuracy", "design", RM), (4.34783, 1, 13, 0.0573365)),
    # subset(t, arm == "actual" & ok), then & !ok, within = "design"
    ("two", ("actual", "accuracy_ai_right", "design", RM), (3.23529, 1, 10, 0.10227)),
    ("two", ("actual", "accuracy_ai_wrong", "design", RM), (2.22222, 1, 10, 0.16689)),
    # subset(t, arm == "actual"), within = c("design", "ok")
    ("two", ("actual", "accuracy", "design x ai_correct", RM), (6.4199, 1, 10, 0.0296793)),
    ("three", ("actual", "accuracy", "design x ai_correct", RM),
     (0.750277, 1.90643, 15.2514, 0.482871, 0.0857433)),
    # subset(r, arm == "actual"), within = "design"
    ("two", ("actual", "trust", "design", RM), (15.8824, 1, 10, 0.00257893)),
    ("three", ("actual", "trust", "design", RM), (4.31088, 1.50349, 12.0279, 0.0474736, 0.350168)),
    # subset(t, task == "actual"), between = "arm"; then between = "aided", for arm != "alone"
    ("two", ("actual vs advice vs alone", "accuracy", "arm", ONE_WAY),
     (3.23221, 2, 21, 0.0597328, 0.235374)),
    ("two", ("actual+advice vs alone", "accuracy", "arm", ONE_WAY),
     (6.05951, 1, 22, 0.0221431, 0.215952)),
    # subset(r, arm %in% c("actual", "advice")), between = "arm"
    ("two", ("actual vs advice", "trust", "arm", ONE_WAY), (1.23614, 1, 16, 0.282644, 0.0717179)),
    # subset(t, arm %in% c("proxy", "actual")), then r, between = "arm", within = "design"
    ("two", ("proxy vs actual", "accuracy", "task x design", MIXED),
     (4.57755, 1, 23, 0.0432321, 0.165988)),
    ("two", ("proxy vs actual", "trust", "task x design", MIXED),
     (17.4667, 1, 23, 0.000360114, 0.431632)),
    ("three", ("proxy vs actual", "accuracy", "task x design", MIXED),
     (1.24945, 1.99991, 37.9982, 0.29817, 0.0617031)),
    # subset(t, arm %in% c("actual", "advice")), between = "arm", within = "ok"
    ("two", ("actual vs advice, by AI correctness", "accuracy", "arm", MIXED),
     (0.336858, 1, 16, 0.569733)),
    ("two", ("actual vs advice, by AI correctness", "accuracy", "ai_correct", MIXED),
     (0.212154, 1, 16, 0.651283)),
    ("two", ("actual vs advice, by AI correctness", "accuracy", "arm x ai_correct", MIXED),
     (0.0265632, 1, 16, 0.872573)),
    # subset(t, arm == "actual"), between = "first" (the design met first), within = "design"
    ("two", ("actual", "accuracy", "order", MIXED), (1.41128, 1, 9, 0.265247, 0.135553)),
    ("two", ("actual", "accuracy", "order x design", MIXED), (0.779979, 1, 9, 0.400123)),
    # subset(r, arm != "proxy"), between = "arm", within = "design"
    ("three", ("actual vs later", "trust", "arm", MIXED), (0.318647, 1, 14, 0.581354, 0.022254)),
    ("three", ("actual vs later", "trust", "design", MIXED),
     (4.8278, 1.80499, 25.2699, 0.0193791, 0.256419)),
    ("three", ("actual vs later", "trust", "arm x design", MIXED),
     (0.432982, 1.80499, 25.2699, 0.633125, 0.0299995)),
]
# fmt: on


@pytest.mark.parametrize(("study", "which", "expected"), AFEX)
def test_anova_agrees_with_afex(request, study, which, expected):
    wanted = dict(zip(["scope", "measure", "effect", "test"], which, strict=True))
    found = row(request.getfixturevalue(study), **wanted)
    values = found[["statistic", "df1", "df2", "p", "effect_size"]].tolist()
    assert values[: len(expected)] == approx(expected, rel=1e-5)


def test_welch_agrees_with_oneway_test(two):
    found = row(two, scope="actual vs advice vs alone", effect="arm", test="Welch's ANOVA")
    assert [found.statistic, found.df2, found.p] == approx([5.45408601, 12.7824064, 0.019381784])


def test_difference_and_effect_size_have_intervals(two):
    found = row(two, scope="actual", measure="trust", test=RM)
    # t.test(a, b, paired = TRUE)
    assert [found.estimate, found.ci_low, found.ci_high] == approx(
        [-0.818182, -1.275622, -0.360741], abs=1e-6
    )
    # uniroot(function(ncp) pt(t, 10, ncp) - c(.975, .025)) / sqrt(11)
    assert [found.effect_size_low, found.effect_size_high] == approx([-1.9717794, -0.3983588])


def test_gap_between_tasks_is_welchs_t_on_differences(two):
    # t.test(proxy a - b, actual a - b)
    gap = row(two, measure="trust", test="Welch's test of the interaction")
    assert [gap.statistic**0.5, gap.df2, gap.p] == approx([4.316736, 22.996277, 2.5575727e-4])
    assert [gap.ci_low, gap.ci_high] == approx([0.70507891, 2.0027133])


def test_equivalence_is_a_one_sided_t_test():
    report = analyze(made(Arm("all", 60, orders=(("a",), ("b",)))))
    # With r's means by person: t.test(a, b, mu = 0.3 * sqrt((var(a) + var(b)) / 2), "less")
    assert row(report, measure="trust", test="equivalence (TOST)").p == approx(0.267047708)


def test_opinion_against_performance(two):
    # cor.test(trust a - b, accuracy a - b)
    r = row(two, measure="trust vs accuracy", test="correlation")
    assert [r.estimate, r.p, r.ci_low, r.ci_high] == approx(
        [-0.7302338, 0.010718195, -0.9249398, -0.2319754]
    )


def test_rank_checks(two, three):
    # wilcox.test(a, b, paired = TRUE, exact = FALSE)
    found = row(two, scope="actual", test="Wilcoxon signed-rank test")
    assert [found.statistic, found.p] == approx([3.5, 0.0086171028])
    found = row(three, scope="actual", test="Friedman test")  # friedman.test(means)
    assert [found.statistic, found.p] == approx([3.93103448, 0.14008341])


def test_cronbachs_alpha():
    items = np.array([[4, 2, 5, 3, 1, 4], [5, 2, 4, 3, 2, 4], [4, 3, 5, 2, 1, 5]], float).T
    # a <- 3/2 * (1 - sum(apply(x, 2, var)) / var(rowSums(x)))
    # 1 - (1 - a) * qf(c(.975, .025), 5, 10)
    value, *rest = estimates.cronbach_alpha(items, 0.05)
    assert value == approx(0.92957746)
    assert rest == approx([0.7017, 0.9894, 6], abs=5e-4)


def test_binomial_tests_of_the_papers_choices():
    # binom.test(k, n)$p.value
    found = anova.binomial_test([106, 114, 111, 42, 44, 41], [183] * 3 + [65] * 3)
    assert found.p == approx([0.0382, 0.0011, 0.0048, 0.0248, 0.0059, 0.0464], abs=5e-5)


def test_holm_skips_missing_tests():
    # p.adjust(c(.01, NA, .04, .03), "holm")
    assert anova.holm([0.01, np.nan, 0.04, 0.03]) == approx([0.03, np.nan, 0.06, 0.06], nan_ok=True)


def test_a_batch_gives_each_studys_own_result():
    groups = list(np.random.default_rng(0).normal(size=(2, 5, 12, 3)))
    groups[0][2, :4, 1] = np.nan
    contrast = np.kron(differences(2), differences(3))
    for test in (anova.welch_james, anova.anova):
        studies = ([g[i][~np.isnan(g[i]).any(axis=1)] for g in groups] for i in range(5))
        assert test(groups, contrast).p == approx([test(one, contrast).p for one in studies])


def test_rounding_error_is_not_variation():
    thirds = np.array([[1, 0], [2, 1], [3, 2]]) / 3
    assert np.isnan(anova.anova([thirds], differences(2)).p)


def test_the_bayes_factor_is_the_default_one_for_two_groups():
    # h1 <- function(d) dt(2.5, 38, d * sqrt(10)) * dcauchy(d, 0, 0.707)
    # integrate(h1, -Inf, Inf)$value / dt(2.5, 38)
    se = 3 / 10**0.5
    assert bayes_factor(estimates.Estimate(2.5 * se, se, 38), sd=3) == approx(3.337919, rel=1e-4)
    assert bayes_factor(estimates.Estimate(100, 1, 30_000), sd=100) == np.inf


def test_a_group_of_one_gives_no_difference():
    report = analyze(made(Arm("a", 1, orders=NO_DESIGN), Arm("b", 20, orders=NO_DESIGN)))
    assert np.isnan(row(report, general=True, scope="a vs b", measure="accuracy", effect="arm").p)
