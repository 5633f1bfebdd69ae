"""What a study hands on beside its report: tidy frames, the data bundle and calls for R."""

from collections.abc import Sequence

import pandas as pd

from realtask.analysis.advice.findings import Findings
from realtask.analysis.advice.individuals import Individuals
from realtask.analysis.advice.study import Study
from realtask.analysis.tables import COLUMNS


def preferences_frame(study: Study, found: Sequence[Individuals]) -> pd.DataFrame:
    """For each person, the design that they preferred and the one that they did better with."""
    columns = [
        "study",
        "scope",
        "participant",
        "opinion",
        "performance",
        "preferred",
        "better",
        "simulated",
    ]
    frames = [
        match.people.assign(
            scope=one.comparison.scope,
            opinion=match.opinion.plan.measure,
            performance=match.performance.plan.measure,
        )
        for one in found
        for match in one.matches
    ]
    frame = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()
    return frame.assign(study=study.sample.name, simulated=study.sample.simulated).reindex(
        columns=columns
    )


def bundle(study: Study) -> dict[str, pd.DataFrame]:
    """Public columns only, since further ones may hold free text or identify someone."""
    rows, name = study.rows, study.sample.name
    data = {"participants": study.sample.public_people.assign(arm=rows.people.arm, study=name)}
    added = ["item", "period", *rows.columns.values()]
    for table, more in (("trials", ["advice_opened"]), ("ratings", ["task"]), ("choices", [])):
        frame = getattr(rows, table)
        frame = pd.concat([frame, rows.pre_test]) if table == "trials" else frame
        frame = frame.assign(study=name, arm=rows.people.arm.array.take(frame.person.to_numpy(int)))
        data[table] = frame.filter(
            list(dict.fromkeys([*COLUMNS[table], *more, *added * (table != "choices")]))
        )
    return data


def r_calls(findings: Findings) -> list[str]:
    return []
