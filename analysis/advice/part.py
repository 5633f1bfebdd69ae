"""Runs every analysis of an advice study, and lays the results out as a part of the report."""

from collections.abc import Sequence
from itertools import permutations

from realtask.analysis.advice import checks, describe, exports, reliance
from realtask.analysis.advice.findings import AcrossStudies, Findings, across_studies, find
from realtask.analysis.advice.individuals import individuals
from realtask.analysis.advice.logistic import logistic_models
from realtask.analysis.advice.models import covariate_models
from realtask.analysis.advice.r_calls import r_calls
from realtask.analysis.advice.sections.checks import Checks, checks_section, untested_section
from realtask.analysis.advice.sections.comparing import arms_section, designs_section, means_table
from realtask.analysis.advice.sections.individuals import person_by_person
from realtask.analysis.advice.sections.leads import evidence_section, gaps_table
from realtask.analysis.advice.sections.models import models_section
from realtask.analysis.advice.sections.opening import opening_section
from realtask.analysis.advice.sections.reliance import reliance_section
from realtask.analysis.advice.sections.writing import sentence, writing_section
from realtask.analysis.advice.study import Study, prepare
from realtask.analysis.design.of_trials import reliance_measures
from realtask.analysis.design.sample import Sample
from realtask.analysis.options import Options
from realtask.analysis.report.blocks import Block, Bullets, Paragraph, Part, Section
from realtask.analysis.report.headlines import headline_block, headlines_frame, pairs_frame
from realtask.analysis.report.participants import (
    empty_part,
    participants_section,
    preregistration_section,
)
from realtask.analysis.stats.counts import attrition
from realtask.analysis.think_aloud.groups import kept_apart
from realtask.analysis.think_aloud.part import think_aloud_parts
from realtask.analysis.think_aloud.section import think_aloud_section
from realtask.analysis.verdicts.questions import OPINION


def advice_parts(samples: Sequence[Sample], options: Options) -> list[Part]:
    """Any comparisons across studies first, as they hold the verdict; then each study alone."""
    options.progress("Scoring each person")
    studies = [prepare(sample, options) for sample in kept_apart(samples)]
    options.check_names(_opinion_names(studies))
    options.progress("Running the tests")
    found = [find(study) for study in studies]
    across = [
        _across_part(compared)
        for first, second in permutations(found, 2)
        if (compared := across_studies(first, second))
    ]
    return across + [study_part(one, options) for one in found] + think_aloud_parts(studies)


def _opinion_names(studies: Sequence[Study]) -> set[str]:
    choices = {
        choice.measure for study in studies for arm in study.planned.arms for choice in arm.choices
    }
    return choices.union(*(study.planned.ratings for study in studies))


def study_part(findings: Findings, options: Options) -> Part:
    study, sample = findings.study, findings.study.sample
    lost = attrition(sample)
    part = empty_part(sample, exports.bundle(study))
    part.results = [*findings.rows(), *([lost] if lost else [])]
    everything = findings.threats.to(findings.by_key)
    part.add_frame(
        "headlines", headlines_frame(findings.headlines, findings.is_planned, everything)
    )
    details = _details(findings, part, options) if sample.analysed.any() else []
    sections = [
        opening_section(findings),
        participants_section(sample, lost, [*study.rows.notes, *_directions(study)]),
        *details,
        think_aloud_section(study, part),
        preregistration_section(sample, options),
        *([writing_section(findings)] if details else []),
    ]
    part.sections = [section for section in sections if section.blocks]
    return part


def _details(findings: Findings, part: Part, options: Options) -> list[Section]:
    """Adds the further analyses to the part's results and exports; returns their sections."""
    study, design = findings.study, findings.study.design
    people, models = individuals(findings), covariate_models(findings)
    relied = [one for one in findings.tested if one.plan.measure in reliance_measures()]
    teams, changes = reliance.teams(study), reliance.after_errors(study)
    options.progress("Checking the results in other ways")
    checked = Checks(
        checks.rank_checks(findings),
        checks.with_excluded(findings),
        [row for row in findings.threats.rows if row.family.startswith("order")],
        logistic_models(study),
        describe.scale_reliability(study),
        checks.bayes_factors(findings),
    )
    part.results += [
        *(row for one in people for row in one.rows()),
        *(row for team in teams for row in (team.against_ai, team.against_people) if row),
        *changes,
        *models.rows(),
        *checked.rows(),
        *describe.means(study),
    ]
    part.add_frame("verdicts", pairs_frame(findings.headlines))
    part.frames["scores"] = describe.scores_frame(study)
    part.frames["preferences"] = exports.preferences_frame(study, people)
    part.r_calls = r_calls(findings, models)
    arms = [design.cells_of(arm)[0] for arm in design.arms]
    names = [*design.performance, *study.rated, "seconds"]
    by_arm = arms_section(findings)
    note = "In a proxy task, an answer is scored against the AI's decision."
    note *= any(arm.task == "proxy" for arm in design.arms)
    by_arm.blocks += means_table(
        study, names, arms, "Every measure by arm.", note, folded=bool(findings.tested)
    )
    return [
        evidence_section(findings),
        designs_section(findings),
        by_arm,
        Section("Person by person", [b for one in people for b in person_by_person(study, one)]),
        reliance_section(study, relied, teams, changes),
        models_section(study, models),
        checks_section(study, checked),
        untested_section(findings, checked),
    ]


def _directions(study: Study) -> list[str]:
    """Without a study file, the reader should see which way each rating is taken to point."""
    ways = {True: "Higher", False: "Lower"}
    found = {
        word: [name for name in study.rated if study.measure(name).higher_is_better is way]
        for way, word in ways.items()
    }
    said = [
        f"{word} is taken to be better for {', '.join(names)}."
        for word, names in found.items()
        if names
    ]
    return [] if study.sample.tables.outline else said


def _across_part(compared: AcrossStudies) -> Part:
    study, headlines = compared.actual.study, compared.headlines
    proxy, actual = compared.proxy.study.sample, study.sample
    caution = (
        "Any other difference between the studies could explain a gap. Their people are treated as "
        "different people, even where ids match."
    )
    is_several = len({each.question.scope for each in headlines}) > 1
    opening: list[Block] = [headline_block(each, False, is_several) for each in headlines]
    sentences = Bullets([sentence(study, one) for one in compared.tested if one.result.estimable])
    part = Part(
        f"{proxy.name} vs {actual.name}",
        "Proxy task against actual task, across two studies",
        actual.simulated,
        f"The proxy task of {proxy.name} and the actual task of {actual.name}.",
        [
            Section("Verdict", [*opening, Paragraph(caution)]),
            Section(
                "Proxy task against actual task", [*gaps_table(study, compared.tested), sentences]
            ),
        ],
        [row for one in compared.tested for row in one.rows()],
    )
    frame = headlines_frame(headlines, False)
    part.add_frame("headlines", frame[frame.question != OPINION])
    part.add_frame("verdicts", pairs_frame(headlines))
    return part
