"""A run of format 1 is upgraded while its people are in mid-study."""

import shutil
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa
from alembic import command, config

import realtask.harness.store
from realtask.analysis.tables import write_tables
from realtask.harness.engine.timeline import unpack
from realtask.harness.export import tables_of
from realtask.harness.runs.messages import Reply
from realtask.harness.runs.run import Run
from realtask.harness.runs.sessions import Sessions
from realtask.harness.server.render import Renderer
from realtask.harness.store.store import Store

# `timings` holds simulated people, stored by format 1's code without its images. Their arms have
# advice on demand, after a wait and after a first answer, with feedback and thinking aloud.
RUNS = ["format-1-advice", "format-1-crowd", "format-1-proxy_target", "timings-in-format-1"]


def format_1_database(name, folder, db):
    shutil.unpack_archive(Path(__file__).with_name(f"{name}.tar.xz"), folder, filter="data")
    source = sa.create_engine(f"sqlite:///{folder / 'run.sqlite'}", poolclass=sa.NullPool)
    (tables := sa.MetaData()).reflect(source)
    if not db:
        return source, tables.tables
    target = sa.create_engine(db.replace("://", "+psycopg://"), poolclass=sa.NullPool)
    with source.connect() as reading, target.begin() as writing:
        settings = config.Config(attributes={"connection": writing})
        scripts = Path(realtask.harness.store.__file__).with_name("migrations")
        settings.set_main_option("script_location", str(scripts))
        command.upgrade(settings, "1")
        for table in (each for each in tables.sorted_tables if each.name != "alembic_version"):
            if rows := [dict(row) for row in reading.execute(table.select()).mappings()]:
                writing.execute(table.insert(), rows)
    return target, tables.tables


def opened(engine):
    return closing(Store(engine.url.set(drivername=engine.name).render_as_string()))


def rewind(engine, tables):
    """Takes two finishers of each arm back to mid-study, and returns what they have yet to send."""
    people, answers, unsent, arms = tables["participants"], tables["answers"], {}, []
    with engine.begin() as connection:
        for person in connection.execute(people.select().order_by(people.c.id)).all():
            if not person.finished_at or arms.count(person.arm) == 2:
                continue
            step = person.steps // 2 + arms.count(person.arm) - 1
            arms.append(person.arm)
            later = (answers.c.participant == person.id) & (answers.c.step >= step)
            rows = connection.execute(answers.select().where(later).order_by("step"))
            unsent[person.id] = [as_sent(row) for row in rows]
            connection.execute(answers.delete().where(later))
            unfinish = people.update().values(finished_at=None, failed_checks=0, excluded="")
            connection.execute(unfinish.where(people.c.id == person.id))
    return unsent


def as_sent(row):
    values = {name: str(value) for name, value in row.given.items() if value is not None}
    times = {name: getattr(row, name) for name in ("rt_ms", "away_ms", "opened_ms", "shown_at_ms")}
    return Reply(step=row.step, values=values, **times)


@pytest.mark.parametrize("name", RUNS)
def test_people_in_mid_study_finish_and_the_export_is_as_it_would_have_been(name, tmp_path, db):
    engine, tables = format_1_database(name, tmp_path, db)
    unsent = rewind(engine, tables)
    assert len(unsent) > 1
    with opened(engine) as store:
        sessions = Sessions(Run(store, tmp_path))
        renderer = Renderer(sessions.config)
        for person, replies in unsent.items():
            timeline = unpack(store.timeline(person))
            position = sessions.position(store.participant(person))
            assert position.step == replies[0].step
            shown = dict(position.screens)
            for reply in replies:
                screen = shown[reply.step]
                assert "{first}" not in str(renderer.screen(screen))
                assert screen.accept(reply.values) == timeline[reply.step].accept(reply.values)
                position = sessions.submit(sessions.token(person), [reply])
                shown |= position.screens
            assert position.ending.code
            assert store.participant(person).has_finished
        write_tables(tables_of(sessions.run, "live", "simulated"), tmp_path / "now")
    for path in (each for each in (tmp_path / "tables").glob("*.csv") if each.stem != "settings"):
        then = pd.read_csv(path).drop(columns="duration_s", errors="ignore")
        now = pd.read_csv(tmp_path / "now" / path.name)
        pd.testing.assert_frame_equal(now[then.columns], then, obj=path.name)


def test_an_upgrade_that_fails_changes_nothing(tmp_path, db):
    engine, tables = format_1_database("timings-in-format-1", tmp_path, db)

    def contents():
        with engine.connect() as connection:
            rows = {name: connection.execute(t.select()).all() for name, t in tables.items()}
            return rows, sa.inspect(connection).get_table_names()

    with engine.begin() as connection:  # Answers are upgraded after timelines and new columns.
        answers = tables["answers"]
        connection.execute(answers.update().where(answers.c.step == 3).values(facts=[]))
    before = contents()
    with pytest.raises(AttributeError):
        opened(engine)
    assert contents() == before
