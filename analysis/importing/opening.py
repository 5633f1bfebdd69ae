"""Opens the files of an import, and settles who is who in them."""

from collections.abc import Iterator

import pandas as pd

from realtask.analysis.design.cells import STAGE
from realtask.analysis.errors import InputError
from realtask.analysis.importing.factors import check_names, split_joined
from realtask.analysis.importing.filters import passes
from realtask.analysis.importing.patterns import side_columns
from realtask.analysis.importing.request import (
    ANSWERS,
    CHOICE,
    OUTCOMES,
    PLACEHOLDER,
    RATING,
    Map,
    Request,
    parse_maps,
    parse_recodes,
)
from realtask.analysis.importing.source import FILE_NAME, Source, open_source
from realtask.analysis.reader import cell_error, find_column


def open_sources(request: Request, notes: list[str]) -> list[Source]:
    """The main table, after its filters, and then each joined one."""
    maps, recodes = parse_maps(request.maps), parse_recodes(request.recode)
    sources = [open_source(files, maps) for files in [request.files, *([j] for j in request.join)]]
    for source in sources:
        source.missing, source.recodes = request.missing, recodes
        source.adopt(maps)
    main = sources[0]
    for field, wanted in maps.items():
        if wanted.theirs and not any(field in source.maps for source in sources):
            if PLACEHOLDER.search(wanted.theirs):
                shown = ", ".join(main.table.columns[-40:])
                raise InputError(f"No column fits {wanted.theirs!r}. The last ones are: {shown}.")
            for part in wanted.theirs.split("+"):
                find_column(main.table, part, main.name)
    for field in recodes:
        if not any(field in source.maps for source in sources):
            raise InputError(f"--recode names {field}, which is not mapped. Add --map {field}=...")
    lone = (main.table != "").sum(axis=1) == 1
    if lone.any() and main.table.shape[1] > 2 and not lone.all():
        notes.append(
            f"Left out {lone.sum():,} rows with only one cell filled, first row {lone.idxmax()}."
        )
        main.table = main.table[~lone]
    for condition in request.where:
        kept = passes(condition, main.column)
        if not kept.any():
            raise InputError(f"No row of {main.name} meets the filter {condition!r}. Loosen it.")
        notes.append(f"Kept the {kept.sum():,} of {len(kept):,} rows where {condition}.")
        main.table = main.table[kept]
    identify_people(main, notes)
    require_answers(sources, maps, notes)
    split_joined(main, sources, notes)
    check_names(sources)
    notes += [note for source in sources for note in columns_left_out(source)]
    # Files use the word for other things too, such as the stage of an illness.
    used = {name for m in main.maps.values() for name in main.names_in(m.theirs)}
    if STAGE not in maps and (unused := set(main.names_in(STAGE)) - used):
        notes.append(f"If {min(unused)} holds the study's stages, add --map stage={min(unused)}.")
    main.trial_rows = trial_rows(main)
    return sources


def columns_left_out(source: Source) -> Iterator[str]:
    patterns = [m.theirs for m in source.maps.values()]
    for pattern in (m.theirs for m in source.maps.values() if m.keys):
        if names := side_columns(pattern, list(source.table), patterns):
            yield (
                f"{pattern} leaves out {len(names):,} columns that extend another's name, such as "
                f"{names[0]}. Rename any that should count."
            )


def trial_rows(main: Source) -> pd.Series | None:
    """In jsPsych's files, and where the answer's map says so, only some rows are trials."""
    if main.leading and (where := main.maps[main.leading].where):
        return passes(where, main.column)
    if not main.leading or main.platform != "jsPsych":
        return None
    marks: list[str] = [field for field in ("truth", "ai") if field in main.maps]
    for fallback in ("correct", "item"):
        if not marks and fallback in main.maps:
            marks.append(fallback)
    if not marks:
        raise InputError(
            f"{main.name} does not say which rows are trials. Map truth, ai or item, or pick "
            'them: --map "answer=response where trial_type=html-button-response".'
        )
    return pd.concat([main.columns(field)[0][1] != "" for field in marks], axis=1).any(axis=1)


def identify_people(main: Source, notes: list[str]) -> None:
    if "participant" not in main.maps:
        if any(PLACEHOLDER.search(m.theirs) for m in main.maps.values()):
            main.table = main.table.assign(**{"row number": main.table.index.astype("str")})
            main.maps["participant"] = Map("row number")
        elif main.platform == "jsPsych":
            if main.table.duplicated([FILE_NAME, "trial_index"]).any():
                raise InputError(
                    f"{main.name} holds several people. Name their ids: --map participant=COLUMN."
                )
            main.maps["participant"] = Map(FILE_NAME)
        else:
            raise InputError(
                f"Say which column of {main.name} tells people apart: --map participant=COLUMN. "
                f"Its columns are: {', '.join(main.table.columns[:40])}."
            )
    person = main.columns("participant")[0][1]
    if main.platform == "jsPsych" and (person == "").any():
        main.table = main.table[person != ""]  # Screens shown before the id was known.
        notes.append(f"Left out {(person == '').sum():,} rows with no participant id.")
    elif (person == "").any():
        raise cell_error(person, "", "names no participant. Fill it in, or remove the row.")
    if FILE_NAME in main.table:
        files = main.table[FILE_NAME].groupby(person).unique()
        if len(shared := files[files.map(len) > 1]):
            raise InputError(
                f"Participant {shared.index[0]!r} is in both {' and '.join(shared.iloc[0][:2])}. "
                f'If they are two people, add --map "participant={FILE_NAME}+{person.name}". '
                "If they are one, put their rows in one file, or use --join."
            )


def require_answers(sources: list[Source], given: dict[str, Map], notes: list[str]) -> None:
    """Ratings or choices are enough, unless a map shows that there should be answers too."""
    main, fields = sources[0], {field for source in sources for field in source.maps}
    if main.leading:
        return
    opinions = any(field.startswith((RATING, CHOICE)) for field in fields)
    of_trials = fields & {*ANSWERS, *OUTCOMES}
    if not opinions or of_trials & {"answer", *given}:
        raise InputError(
            f"Say which column of {main.name} holds people's answers: --map answer=COLUMN. "
            "If there are none, map the measures alone: --map rating.NAME=COLUMN. "
            f"Its columns are: {', '.join(main.table.columns[:40])}."
        )
    if of_trials:
        notes.append(
            f"No answer is mapped, so {' and '.join(sorted(of_trials))} cannot be used. To score "
            "decisions too, add --map answer=COLUMN."
        )
    for source in sources:
        source.maps = {field: m for field, m in source.maps.items() if field not in of_trials}
