"""Outputs appear whole or not at all, and never replace a user's own files."""

import errno
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import docx
import pandas as pd
import pytest
from typer.testing import CliRunner

from realtask.analysis import analyze
from realtask.analysis.errors import InputError
from realtask.analysis.outputs import whole_file
from realtask.analysis.power.estimate import POWERS, Power
from realtask.analysis.power.figure import save_curves
from realtask.analysis.reader import read_table
from realtask.analysis.tables import Tables, read_tables, write_tables
from realtask.harness.cli.main import app
from realtask.harness.study.scaffold import write_study
from realtask.stimuli.nutrition5k import output as bank

STORED = Path(__file__).parent / "stored" / "format-1-advice.tar.xz"
IMPORT = ("import", "raw.csv", "--map", "participant=id", "--map", "answer=said")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    """With a run and its tables, as version 0.1 saved them, and a file to import."""
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(STORED, "run", filter="data")
    Path("run/tables").rename("released")
    Path("raw.csv").write_text("id,said\n1,yes\n2,no\n")


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def people(*names, **extra):
    frame = pd.DataFrame({"participant": names})
    return Tables(frame, frame.assign(answer="yes"), extra=extra)


def before_erasure():
    return people("kept", "erased", responses=pd.DataFrame({"response": ["erased"]}))


def edit(path):
    with Path(path).open("ab") as file:
        file.write(b"\r\n")
    later = Path(path).stat().st_mtime + 60
    os.utime(path, (later, later))


def assert_refused(words, name, folder="out"):
    before = contents(folder)
    result = command(*words, "--out", folder)
    assert name in str(result.exception) and "already has" in str(result.exception)
    assert not result.output  # No progress lines.
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (("export", "run"), "trials.csv"),
        (("export", "run"), "responses.csv"),
        (("export", "run"), "run.json"),
        (("analyze", "run"), "report.docx"),
        (IMPORT, "study.json"),
    ],
)
def test_a_users_own_file_is_refused(words, name):
    Path("out").mkdir()
    Path("out", name).write_text("{}")
    assert_refused(words, name)


@pytest.mark.parametrize("words", [("export", "run"), IMPORT])
def test_tables_replace_themselves_until_they_are_edited(words):
    assert command(*words, "--out", ".").exit_code == 0
    Path("trials.csv").chmod(0o600)
    assert command(*words, "--out", ".").exit_code == 0
    assert Path("trials.csv").stat().st_mode & 0o777 == 0o600
    assert Path("raw.csv").exists()
    edit("participants.csv")
    assert_refused(words, "participants.csv", ".")
    assert len(read_tables(Path()).participants)


def test_an_export_and_an_import_replace_neither_each_other_nor_a_run():
    command(*IMPORT, "--out", "imported")
    assert "holds imported" in str(command("export", "run", "--out", "imported").exception)
    assert "not imported" in str(command(*IMPORT, "--out", "released").exception)
    for words in (("export", "run"), IMPORT):
        assert "holds a run" in str(command(*words, "--out", "run").exception)
        assert "raw.csv is a file" in str(command(*words, "--out", "raw.csv/a").exception)
    assert not list(Path("run").glob("*.csv"))


def test_no_table_outlives_its_export():
    write_tables(before_erasure(), Path("out"))
    write_tables(people("kept"), Path("out"))
    assert b"erased" not in b"".join(contents("out").values())


def test_the_released_versions_tables_are_replaced_unless_edited():
    for name in ("edited", "copied"):
        shutil.copytree("released", name)
    edit("edited/participants.csv")
    assert_refused(("export", "run"), "has participants.csv, which", "edited")
    pd.read_csv("copied/trials.csv").to_csv("copied/trials.csv", index=False, lineterminator="\n")
    for path in Path("copied").iterdir():
        os.utime(path, (1e9, 1e9))
    assert_refused(("export", "run"), "has trials.csv, which", "copied")
    write_tables(people("kept"), Path("released"))
    write_tables(people("kept"), Path("fresh"))
    assert contents("released") == contents("fresh")


@pytest.mark.parametrize("is_released", [False, True])
def test_a_report_replaces_itself_until_it_is_edited(is_released):
    report, out = analyze(Tables()), Path("released")  # Beside the tables, which must stay.
    tables = contents(out)
    report.write(out)
    if is_released:
        for record in out.glob(".realtask-*"):
            record.unlink()
        (out / "psych-ds/old.csv").write_text("erased")
        (out / ".report-files.json").write_text(json.dumps([*contents(out).keys() - tables.keys()]))
    shutil.copytree(out, "edited")
    report.write(out)
    assert tables.items() < contents(out).items() and not (out / "psych-ds/old.csv").exists()

    saved = Path("edited/report.docx").stat()
    document = docx.Document("edited/report.docx")
    document.core_properties.modified = pd.Timestamp("2030-01-01")
    document.save("edited/report.docx")
    os.utime("edited/report.docx", ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert_refused(("analyze", "run"), "has report.docx, which", "edited")
    with pytest.raises(InputError, match=r"report\.docx"):
        report.write("edited")


def test_a_figure_replaces_only_itself():
    names = dict.fromkeys(("family", "scope", "measure", "effect", "question", "answer"), "a")
    points = pd.DataFrame({"n": [9]} | dict.fromkeys(POWERS, 0.5) | names)
    curve, path = Power(points, points), Path("curves.svg")
    save_curves(curve, 0.8, "First", path)
    save_curves(curve, 0.8, "Second", path)
    assert "Second" in path.read_text()
    path.write_text("mine")
    with pytest.raises(InputError, match=r"curves\.svg"):
        save_curves(curve, 0.8, "Third", path)
    assert path.read_text() == "mine"


def stop_at_step(patch, step, stop):
    """Calls `stop` in place of one of the steps that put files on the disk."""
    steps = itertools.count()

    def stopping(real):
        return lambda *args, **more: stop() if next(steps) == step else real(*args, **more)

    for owner, name in [(pd.DataFrame, "to_csv"), (Path, "write_text"), (Path, "replace")]:
        patch.setattr(owner, name, stopping(getattr(owner, name)))


def states_on_the_way(monkeypatch, save, error):
    """Stops `save` at each step in turn, giving a copy of `out` as a kill would leave it."""
    for step in itertools.count():
        killed = Path(f"killed-{step}")

        def stop(killed=killed):
            shutil.copytree("out", killed)
            raise error

        with monkeypatch.context() as patch:
            stop_at_step(patch, step, stop)
            try:
                save(Path("out"))
            except type(error):
                pass
            else:
                assert step
                return
        yield killed


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_tables_stopped_at_any_step_are_whole_or_refused(monkeypatch, error):
    new = people("kept")
    write_tables(new, Path("fresh"))
    write_tables(before_erasure(), Path("out"))
    old = contents("out")
    for killed in states_on_the_way(monkeypatch, lambda out: write_tables(new, out), error):
        assert contents("out") == old
        try:
            read_tables(killed)
        except InputError as refusal:
            assert "run that command again" in str(refusal)
        else:
            assert old.items() <= contents(killed).items()
        write_tables(new, killed)
        assert contents(killed) == contents("fresh")
    assert contents("out") == contents("fresh")


def test_a_stopped_new_study_leaves_nothing_in_the_way(monkeypatch):
    write_study(Path("fresh"))
    for killed in states_on_the_way(monkeypatch, write_study, KeyboardInterrupt()):
        assert not Path("out").exists() and not (killed / "study.toml").exists()
        write_study(killed)
        assert contents(killed) == contents("fresh")


def test_a_stopped_report_or_preregistration_keeps_the_earlier_one(monkeypatch):
    def half_written(path, *args):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space")

    report = analyze(Tables())
    report.write("out")
    Path("out/plan.md").write_text("My hypotheses")
    before = contents("out")
    monkeypatch.setattr(Path, "write_text", half_written)
    with pytest.raises(OSError, match="No space"):
        report.write("out")
    assert "No space" in str(command("preregister", "--out", "out/plan.md", "--replace").exception)
    assert contents("out") == before


def test_a_bank_keeps_a_users_image_and_survives_a_full_disk(monkeypatch):
    def build(image):
        staged = Path("out", bank.UNFINISHED, "bank")
        shutil.rmtree(staged, ignore_errors=True)
        (staged / "images").mkdir(parents=True)
        for name in (*bank.TEXTS, f"images/{image}.webp"):
            (staged / name).write_bytes(image.encode())
        bank.publish(staged, Path("out"))

    def full(*args, **more):
        raise OSError(errno.ENOSPC, "No space")

    build("a")
    Path("out/images/b.webp").write_text("mine")
    with pytest.raises(InputError, match=r"b\.webp"):
        build("b")
    monkeypatch.setattr(Path, "write_text", full)
    with pytest.raises(OSError, match="No space"):
        build("c")
    assert Path("out/items.csv").read_text() == "a"


def test_tables_that_change_while_they_are_read_are_refused(monkeypatch):
    def read_then_export(*args, real=read_table, **more):
        frame = real(*args, **more)
        write_tables(people("b"), Path("out"))
        return frame

    write_tables(people("a"), Path("out"))
    monkeypatch.setattr("realtask.analysis.tables.read_table", read_then_export)
    with pytest.raises(InputError, match="changed while it was being read"):
        read_tables(Path("out"))


def test_a_file_that_appears_meanwhile_is_kept():
    with pytest.raises(InputError, match="already exists"), whole_file(Path("out/a")):
        Path("out/a").write_text("mine")
    assert contents("out") == {"a": b"mine"}


def test_only_an_ordinary_file_is_replaced():
    os.mkfifo("pipe")
    for name in ("pipe", "."):
        with (
            pytest.raises(InputError, match="not an ordinary"),
            whole_file(Path(name), replace=True),
        ):
            pass
    Path("link").symlink_to("raw.csv")
    with whole_file(Path("link"), replace=True) as draft:
        draft.write_text("new")
    assert Path("raw.csv").read_text() == "new"


# A command that waits halfway. An interrupted import of a compiled module ends as an ImportError.
HALFWAY = """
import signal, time
from pathlib import Path
signal.signal(signal.SIGINT, signal.default_int_handler)
from realtask.analysis.outputs import whole_file
from realtask.harness.cli.main import app, main

@app.command()
def save():
    with whole_file(Path("out/first")) as draft:
        draft.write_text("answers")
        try:
            print(flush=True)
            while True:
                time.sleep(0.01)
        except KeyboardInterrupt as error:
            raise ImportError from error
main()
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_draft_lasts_only_as_long_as_its_command(number):
    def save(name):
        with whole_file(Path("out", name)) as draft:
            draft.write_text(name)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HALFWAY, "save"], **pipes) as process:
        try:
            process.stdout.readline()
            save("second")
            assert b"answers" in contents("out").values()
        finally:
            process.send_signal(number)
        assert process.stderr.read() == b""
    if number == signal.SIGKILL:
        save("third")
        Path("out/third").unlink()
    else:
        assert process.returncode == 128 + number
    assert [path.name for path in Path("out").iterdir()] == ["second"]
