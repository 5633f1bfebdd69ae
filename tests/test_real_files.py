"""Each kind of user's file, saved as people save it, gives the clean result or names the cause."""

import csv
import io
import unicodedata

import openpyxl
import pytest
from PIL import Image

from realtask.analysis.crowd.files import read_answers, read_votes
from realtask.analysis.errors import InputError
from realtask.analysis.importing import Request, import_tables
from realtask.analysis.reader import read_table
from realtask.analysis.tables import read_tables
from realtask.harness.fielding.reconcile import reconcile
from realtask.harness.protocols.proxy_target.survey_file import Roles, SurveyFile
from realtask.harness.study.load import load_study
from realtask.harness.think_aloud.transcript_files import read_cues
from realtask.stimuli.images import find_image
from support.authoring import ADVICE, BINARY, own_study
from support.sessions import PROLIFIC, open_sessions, take_part


def delimited(rows, separator=",", point=".", flags=("false", "true"), encoding="utf-8"):
    def cell(value):
        if isinstance(value, bool):
            return flags[value]
        return str(value).replace(".", point) if isinstance(value, float) else value

    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([map(cell, row) for row in rows])
    return text.getvalue().encode(encoding)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def typed_by_hand(rows):
    header, *body = rows
    spaced = [[f" {cell} " if isinstance(cell, str) else cell for cell in row] for row in body]
    titled = [["Wave 2"], [], [f"{name.upper()} " for name in header], spaced[0], [], *spaced[1:]]
    return delimited(titled, flags=("No", "yes"))


FORMS = {
    "German Excel": lambda rows: delimited(rows, ";", ",", ("FALSCH", "WAHR"), "cp1252"),
    "Excel's UTF-8": lambda rows: delimited(rows, flags=("FALSE", "TRUE"), encoding="utf-8-sig"),
    "UTF-16": lambda rows: delimited(rows, "\t", encoding="utf-16"),
    "xlsx behind a cover sheet": lambda rows: workbook([["Read me"]], rows),
    "typed by hand": typed_by_hand,
    "pasted with its fence": lambda rows: b"```csv\n" + delimited(rows) + b"```\n",
}
each_form = pytest.mark.parametrize("save", FORMS.values(), ids=FORMS)


def saved(folder, name, content):
    (folder / name).write_bytes(content)
    return folder / name


@each_form
def test_items_and_questionnaires(tmp_path, save):
    form = 'ask.mood = "end"\n[questionnaires.mood]\nfile = "mood.csv"\nscale = "five"\n'
    own_study(tmp_path, BINARY + ADVICE + form)
    items = [[f"00{n}", bool(n % 2), f"Café {n}, at noon", n == 6] for n in range(7)]
    mood = [["prompt", "reverse"], ["I’m calm", False], ["I’m tense; very", True]]

    def loaded(save):
        saved(tmp_path, "items.csv", save([["id", "truth", "text", "practice"], *items]))
        saved(tmp_path, "mood.csv", save(mood))
        return load_study(tmp_path)

    assert loaded(save) == loaded(delimited)


@each_form
def test_trials(tmp_path, save):
    rows = [["participant", "arm", "truth", "answer", "rt_ms"]]
    rows += [["007", "contrôle", True, False, 812.5], ["7", "advice", False, False, 1200.25]]
    trials = import_tables(Request(files=[saved(tmp_path, "a.csv", save(rows))])).trials
    assert trials[["participant", "arm", "correct", "rt_ms"]].values.tolist() == [
        ["007", "contrôle", False, 812.5],
        ["7", "advice", True, 1200.25],
    ]


@each_form
def test_exported_tables(tmp_path, save):
    people = [["participant", "arm", "excluded", "simulated"], ["007", "a", "", True]]
    saved(tmp_path, "participants.csv", save([*people, ["008", "b", "too fast", False]]))
    ratings = [["participant", "design", "measure", "value"], ["007", "bars", "trust", 3.5]]
    saved(tmp_path, "ratings.csv", save(ratings))
    tables = read_tables(tmp_path)
    assert tables.participants[people[0]].astype(object).fillna("").values.tolist() == [
        people[1],
        ["008", "b", "too fast", False],
    ]
    assert tables.ratings[ratings[0]].values.tolist() == ratings[1:]


@each_form
def test_votes(tmp_path, save):
    rows = [["winner", "loser", "valid"], ["café", "007", True], ["7", "café", False]]
    path = saved(tmp_path, "a.csv", save([*rows, ["007", "7", True]]))
    votes = read_votes(path, "winner", "loser")
    assert [list(votes.winners), list(votes.losers)] == [["café", "007"], ["007", "7"]]


@each_form
def test_a_survey_its_dictionary_and_answers_to_learn_from(tmp_path, save):
    body = [[f"{n:03}", n % 7 + 0.5, n % 2 == 0, n % 3 + 1] for n in range(100)]
    path = saved(tmp_path, "a.csv", save([["id", "hours", "smokes", "mood"], *body]))
    described = [["column", "text", "reversed", "threshold"], ["mood", "Blasé?", True, 1.5]]
    dictionary = saved(tmp_path, "b.csv", save([*described, ["hours", "Sleep", False, 2.5]]))
    survey, _ = SurveyFile(path, dictionary).survey(Roles(["mood"], ["hours", "smokes"]))
    [mood] = survey.variables.values()
    assert (mood.text, mood.reversed, mood.threshold) == ("Blasé?", True, 1.5)
    assert survey.outcomes.tolist() == [[row[3] for row in body]]
    assert survey.predictors[0].tolist() == [row[1] for row in body]
    answers = read_answers(path, "smokes")
    assert (answers.task.size, answers.task.classify) == (100, True)
    assert [name.lower() for name in answers.inputs] == ["hours", "mood"]


@each_form
def test_transcripts(tmp_path, save):
    rows = [["start", "end", "text"], [0.5, 3.25, "Well, café"], [4.0, 8.5, "No; this"]]
    assert [list(cue) for cue in read_cues(saved(tmp_path, "a.csv", save(rows)))] == rows[1:]


def test_prolifics_export(tmp_path):
    sessions = open_sessions(own_study(tmp_path, BINARY + ADVICE + PROLIFIC), tmp_path / "data")
    take_part(sessions, "007")
    header = ["Participant id", "Status", "Completion_code"]
    rows = [header, ["007", "AWAITING-REVIEW", "OTHER"], ["7", "Approved", "DONE1"]]
    for save in FORMS.values():
        found = reconcile(sessions.run, saved(tmp_path, "a.csv", save(rows)), "live")
        assert dict(zip(found["recruit_id"], found["finding"], strict=True)) == {
            "007": "Finished, though the code entered is not ours.",
            "7": "Submitted, but we have no record. Not analysed.",
        }
    for lost, cause in [("", "names nobody"), ("5.12346E+23", "has rounded")]:
        path = saved(tmp_path, "a.csv", delimited([*rows, [lost, "APPROVED", "DONE1"]]))
        with pytest.raises(InputError, match=f"row 4.*{cause}"):
            reconcile(sessions.run, path, "live")


def test_ids_that_a_spreadsheet_rounded_are_refused(tmp_path):
    rows = [["participant", "answer", "other"], ["1,23457E+15", "a", "b"]]
    path = saved(tmp_path, "participants.csv", delimited(rows, ";"))
    for read in (
        lambda: import_tables(Request(files=[path])),
        lambda: read_votes(path, "answer", "other", "participant"),
        lambda: read_tables(tmp_path),
    ):
        with pytest.raises(InputError, match=r"row 2.*a spreadsheet has rounded"):
            read()


def test_one_table_that_lost_its_leading_zeros_is_refused(tmp_path):
    saved(tmp_path, "participants.csv", b"participant,arm\n7,a\n")
    saved(tmp_path, "trials.csv", b"participant,answer\n007,yes\n")
    with pytest.raises(InputError, match=r"'007' of the trials is '7'.*leading zeros"):
        read_tables(tmp_path)


def test_tables_saved_by_r_or_as_workbooks(tmp_path):
    people = [["participant", "excluded"], ["a", "NA"], ["b", False], ["c", "too fast"]]
    saved(tmp_path, "participants.xlsx", workbook(people))
    saved(tmp_path, "trials.csv", b"participant,truth,ai,answer\na,EU,NA,EU\nb,AS,AS,NA\n")
    saved(tmp_path, "ratings.csv", b"participant,measure,value\na,again,TRUE\na,trust,4\n")
    saved(tmp_path, "run.json", '{"notes": ["Édité"]}'.encode("utf-8-sig"))
    tables = read_tables(tmp_path)
    assert tables.participants["excluded"].notna().tolist() == [False, False, True]
    assert tables.trials[["ai", "answer"]].isna().values.tolist() == [[True, False], [False, True]]
    assert (tables.ratings["value"].tolist(), tables.about) == ([1, 4], {"notes": ["Édité"]})
    saved(tmp_path, "trials.csv", b"participant,truth,answer\na,NA,EU\nb,EU,NA\n")
    assert read_tables(tmp_path).trials["answer"].tolist() == ["EU", "NA"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("id,age\nP1,20\nP2,31\nMean,25.5\n", ["P1", "P2"]),
        ("id,text\nq1,Tired?\ntotal,The sum\n", ["q1", "total"]),
        ("id,votes\nmedian,3\nmean,4\n", ["median", "mean"]),
    ],
)
def test_a_closing_summary_row_is_told_from_data(tmp_path, text, kept):
    assert read_table(saved(tmp_path, "a.csv", text.encode()))["id"].tolist() == kept


def test_qualtrics_question_texts_are_no_person_without_the_import_ids(tmp_path):
    rows = [["ResponseId", "Q1"], ["Antwort-ID", "Why?"], ["R_1a", "No idea"]]
    assert read_table(saved(tmp_path, "a.xlsx", workbook(rows))).values.tolist() == rows[2:]


def test_a_stray_quotation_mark_swallows_no_rows(tmp_path):
    path = saved(tmp_path, "a.csv", b'id,text\n1,"two\nlines"\n2,"open\n3,lost\n4,"x"\n')
    with pytest.raises(InputError, match="row 3: a quotation mark is never closed"):
        read_table(path)


def test_two_like_sheets_are_never_chosen_between(tmp_path):
    rows = [["a", "b"], [1, 2]]
    with pytest.raises(InputError, match="several sheets"):
        read_table(saved(tmp_path, "a.xlsx", workbook(rows, rows)))


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\r\n")]
)
def test_the_study_file_and_its_credit(tmp_path, encoding, line_end):
    own_study(tmp_path, BINARY.replace("Spam", "Pourriel, à l’œil") + ADVICE)
    (tmp_path / "credit.md").write_text("By José.\n\nCC BY 4.0\n", "utf-8")
    clean = load_study(tmp_path)
    for path in (tmp_path / "study.toml", tmp_path / "credit.md"):
        path.write_text(path.read_text("utf-8"), encoding, newline=line_end)
    assert load_study(tmp_path) == clean


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("title = “Own”", "curly quotation marks"),
        ('title =\xa0"Own"', "no-break space"),
        ('file = "C:\\Users\\items.csv"', "with / in place"),
        ("accuracy = 0,75", "decimal with a point"),
        ("shuffle = True", "in lower case"),
    ],
)
def test_a_slip_in_the_study_file_is_named(tmp_path, line, fix):
    with pytest.raises(InputError, match=f"line 2.*{fix}"):
        load_study(saved(tmp_path, "study.toml", f'name = "own"\n{line}\n'.encode()))


def test_an_image_named_on_a_mac_is_found(tmp_path):
    Image.new("RGB", (1, 1)).save(path := tmp_path / unicodedata.normalize("NFD", "café.png"))
    assert find_image(tmp_path, "café.png").samefile(path)
