"""What `realtask analyze` saves, and that users' text stays text in all of it."""

import json
import re
import subprocess
from dataclasses import replace

import docx
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from typer.testing import CliRunner

from realtask.analysis import analyze
from realtask.analysis.errors import InputError
from realtask.analysis.report.blocks import SIMULATED_LABEL
from realtask.analysis.tables import Tables, read_tables, write_tables
from realtask.harness.cli.main import app
from support.advice_tables import THREE, Arm, made

AWKWARD = ['=1+1 "é" \\x', "<script>alert(1)</script> $5 & 10%"]


def command(*words):
    return CliRunner().invoke(app, [str(word) for word in words])


@pytest.fixture(scope="module")
def nutrition(tmp_path_factory):
    data, out = tmp_path_factory.mktemp("run") / "data", tmp_path_factory.mktemp("report")
    assert (
        command("simulate", "nutrition", "-n", 64, "--people", "paper", "--data", data).exit_code
        == 0
    )
    assert command("preregister", "--out", data / "preregistration.md").exit_code == 0
    result = command("analyze", data, "--out", out)
    assert result.exit_code == 0, result.exception
    assert SIMULATED_LABEL in result.stdout
    assert "Would the proxy task have picked the wrong design?" in result.stdout
    return out


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Three designs in the proxy task, and between people in the actual task."""
    names = dict(zip("abc", [*AWKWARD, "_c"], strict=True))
    apart = (("a",), ("b",), ("c",))
    tables = made(Arm("proxy", 9, "proxy", THREE), Arm("@actual", 15, orders=apart), study="-x")
    folder = tmp_path_factory.mktemp("awkward report")
    renamed = {name: frame.replace(names) for name, frame in tables.frames().items()}
    write_tables(replace(tables, **renamed), folder)
    report = analyze(folder, both_tasks("within", THREE), both_tasks("between", apart))
    for part in report.parts[1:]:
        part.sections = []  # They are here for the R script, and figures are slow.
    report.write(folder)
    return folder


def both_tasks(study, orders):
    """The same people in both tasks; the first lacks a block of one."""
    proxy = made(Arm("all", 12, "proxy", orders), study=study).trials
    actual = made(Arm("all", 12, orders=orders), study=study, seed=2)
    return Tables(actual.participants, pd.concat([proxy[8:], actual.trials]))


def test_a_preregistration_in_a_runs_folder_is_checked(nutrition):
    assert "so this is not the registered study" in (nutrition / "report.html").read_text("utf-8")


def test_results_hold_each_of_the_papers_tests(nutrition):
    results = pd.read_csv(nutrition / "results.csv")
    public = (
        "study scope measure effect test n estimate ci_low ci_high statistic df1 df2 p p_adjusted "
        "effect_size note"
    )
    assert list(results)[:16] == public.split()
    tested = set(
        results.dropna(subset="p_adjusted")[["scope", "measure", "effect"]].itertuples(
            index=False, name=None
        )
    )
    both = [
        "accuracy",
        "accuracy_ai_right",
        "accuracy_ai_wrong",
        "trust",
        "choice_trust",
        "choice_preference",
    ]
    proxy = ["appropriateness", "appropriateness_ai_wrong", "mental_demand", "choice_mental_demand"]
    actual = ["understanding", "helpfulness", "choice_understanding", "choice_helpfulness"]
    assert tested >= {
        *(("proxy", measure, "design") for measure in both + proxy),
        *(("actual", measure, "design") for measure in both + actual),
        *(("proxy vs actual", measure, "task x design") for measure in both),
        *(("actual vs no_explanation", m, "arm") for m in ["accuracy", "trust", *actual[:2]]),
        ("actual+no_explanation vs no_ai", "accuracy", "arm"),
        ("actual", "accuracy", "design x ai_correct"),
    }


def test_every_output_says_that_the_people_are_simulated(nutrition):
    figures = list(nutrition.glob("figures/*.svg"))
    assert len(figures) == len(list(nutrition.glob("figures/*.png"))) >= 6
    texts = ["report.html", "tables.tex", "reproduce.R", "psych-ds/dataset_description.json"]
    for path in [*figures, *(nutrition / name for name in texts)]:
        assert SIMULATED_LABEL in path.read_text(), path
    assert SIMULATED_LABEL in docx.Document(nutrition / "report.docx").paragraphs[1].text
    for path in nutrition.rglob("*.csv"):
        assert pd.read_csv(path).simulated.all(), path


def test_the_bundle_describes_every_column(nutrition):
    description = json.loads((nutrition / "psych-ds/dataset_description.json").read_text())
    files = list(nutrition.glob("psych-ds/data/*"))
    assert all(re.fullmatch(r"study-nutrition_type-[a-z]+_data\.csv", file.name) for file in files)
    columns = {column for file in files for column in pd.read_csv(file, nrows=0)}
    assert {v["name"] for v in description["variableMeasured"] if v["description"]} == columns


@pytest.mark.parametrize(("report", "fewest"), [("nutrition", 40), ("awkward", 12)])
def test_the_r_script_agrees_with_the_results(request, program, report, fewest):
    script = request.getfixturevalue(report) / "reproduce.R"
    done = subprocess.run([program("Rscript"), script], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    agreed, run = re.search(r"(\d+) of (\d+) tests agree", done.stdout).groups()
    assert int(agreed) == int(run) >= fewest
    for test in ["repeated-measures ANOVA", "Welch's test of the interaction"] * (
        report == "awkward"
    ):
        assert f"accuracy, task x design, {test}" in done.stdout


def test_the_page_is_self_contained_accessible_and_fits_a_phone(nutrition, browser):
    with browser.new_context(viewport={"width": 375, "height": 667}) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((nutrition / "report.html").as_uri())
        assert len([url for url in requests if not url.startswith("data:")]) == 1
        assert page.locator(".answer").first.bounding_box()["y"] < 400
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        cut_off = "tables => tables.filter(each => each.scrollWidth > each.clientWidth + 1).length"
        assert page.locator(".scroll").evaluate_all(cut_off) == 0
        # Every cell has one of two colours, so the slow contrast rule would only repeat itself.
        found = Axe().run(page, options={"rules": {"color-contrast": {"enabled": False}}})
        assert found.violations_count == 0, found.generate_report()


def test_the_page_opens_on_its_answers_and_unfolds_by_a_link_or_in_print(nutrition, browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.goto((nutrition / "report.html").as_uri())
        expect(page.locator("table:visible")).to_have_count(0)
        expect(page.locator("figure:visible")).to_have_count(1)
        expect(page.locator("figure img").first).to_be_in_viewport(ratio=1)
        expect(page.get_by_text("People predict what the AI will say.")).to_be_visible()
        page.get_by_role("link", name="Reliance").click()
        expect(page.get_by_text("Reliance against accuracy.")).to_be_in_viewport()
        folded = page.evaluate("document.body.innerText")
        page.emulate_media(media="print")
        printed = page.evaluate("document.body.innerText")
        for caption in page.locator(".scroll").evaluate_all("all => all.map(e => e.ariaLabel)"):
            assert caption in printed
        assert "Who was left out." not in folded


def test_names_stay_text(awkward):
    assert "<script>" not in (awkward / "report.html").read_text()
    assert r"/script\textgreater{} \$5 \& 10\%" in (awkward / "tables.tex").read_text()
    cells = {c.text for t in docx.Document(awkward / "report.docx").tables for c in t.rows[0].cells}
    assert all(any(cell.endswith(name) for cell in cells) for name in AWKWARD)
    assert any(">_c<" in path.read_text() for path in awkward.glob("figures/*.svg"))
    for path in awkward.rglob("*.csv"):
        cells = pd.read_csv(path, dtype=str).stack().dropna()
        assert not cells.str.match(r"[=@+]|-[^\d]").any(), path


def test_a_new_report_removes_only_the_old_reports_files(tmp_path):
    analyze(made(Arm("actual", 3, trials=2))).write(tmp_path)
    assert list(tmp_path.glob("figures/*.svg"))
    (tmp_path / "figures/mine.svg").write_text("")
    analyze(Tables()).write(tmp_path)
    assert [path.name for path in tmp_path.glob("figures/*")] == ["mine.svg"]


def test_tables_read_back_unchanged(tmp_path):
    ids = ["=A1", "'=A1", "-3", "007", "NA", "@x", 'a,"b"\nc']
    people = pd.DataFrame({"participant": ids, "simulated": [True, False, None, *[False] * 4]})
    ratings = pd.DataFrame(
        {"participant": "007", "measure": "m", "value": [-2, 0.1 + 0.2, 1.234, None]}
    )
    tables = Tables(
        people,
        ratings=ratings,
        extra={"notes": pd.DataFrame({"text": ["+1 ok"]})},
        about={"pilot": True},
    )
    write_tables(tables, tmp_path)
    assert ",007,,,,,m,-2\n" in (tmp_path / "ratings.csv").read_text()
    again = read_tables(tmp_path)
    for name, frame in tables.frames().items():
        pd.testing.assert_frame_equal(frame, again.frames()[name].reset_index(drop=True))
    assert again.about == tables.about


def test_the_source_is_an_argument_an_option_or_the_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    missing = command("analyze")
    assert "realtask-data does not exist" in str(missing.exception)
    assert not missing.output  # No progress lines.
    write_tables(Tables(), tmp_path / "realtask-data")
    assert "Saved the report" in command("analyze").stdout
    assert "given twice" in str(command("analyze", "--data", ".", tmp_path).exception)
    for source, message in [
        ("nowhere", "nowhere does not exist"),
        ("realtask-data/trials.csv", "is a file. Run `realtask import FILE --out DIR`"),
    ]:
        assert message in str(command("analyze", "--data", source).exception)
        with pytest.raises(InputError, match=message):
            analyze(source)


def test_mistakes_name_the_cause(tmp_path):
    assert "has no participants.csv" in str(command("analyze", tmp_path).exception)
    write_tables(made(Arm("actual", 3)), tmp_path)
    for options, message in [
        ([tmp_path], "given twice"),
        (["--pilot"], "--pilot needs a run"),
        (["--alpha", 5], "alpha: input should be less than 0.5"),
        (["--lower-is-better", "x"], "These data have: preference, trust"),
    ]:
        assert message in str(command("analyze", tmp_path, *options).exception)
    (tmp_path / "ratings.csv").write_text("participant,measure,value\n1,trust,4\n2,trust,lots\n")
    with pytest.raises(InputError, match=r"ratings\.csv, row 3, column 'value': 'lots'"):
        analyze(tmp_path)
