import pytest

from realtask.harness.study.load import load_study
from support.authoring import ADVICE, BINARY, NUMERIC, messages, own_study, problems_of
from support.servers import free_port, realtask

REASON = '[designs.why]\nuse = "text"\nsettings.column = "why"\n'
ACTUAL = f'{BINARY}{REASON}[arms.one]\ndesigns = ["why"]\n'
PROXY = f'{ACTUAL}task = "proxy"\n'
LABELS = ("Wanted", "Junk")


def test_every_problem_is_listed_at_once_and_stops_a_launch(tmp_path):
    rows = messages(image=lambda n: "gone.png" * (n == 4))
    rows[1]["truth"], rows[2]["id"] = "yess", "m0"
    settings = f"""{BINARY}
        [designs.mine]
        use = "designs.py:mine"
        [arms.one]
        designs = ["mine"]
        wieght = 2
        ask.trusts = "end"
        [questions.trust]
        prompt = "I trust {{AI}}."
        scale = "five"
    """
    code = {"designs.py": "def mine(evidence):\n    return 1 / 0\n"}
    own_study(tmp_path, settings, rows, code)
    expected = [
        "study.toml: arms.one.wieght: there is no such key. Did you mean 'weight'?",
        "study.toml: arms.one.ask: 'trusts' is not under [questions] or [questionnaires]. Did you",
        "study.toml: questions.trust.prompt: {AI} stands for nothing here. Did you mean 'ai'?",
        "items.csv, row 3: 'yess' in 'truth' is not in task.options. Did you mean 'yes'?",
        "items.csv, row 4: its id is empty or used above",
        "items.csv, rows 2, 4, 5, 6, 7: design 'mine': designs.py, line 2",
        "items.csv, row 6: the image gone.png is missing",
    ]
    for command in (["check"], ["serve", "--port", free_port()]):
        done = realtask(*command, ".", cwd=tmp_path)
        assert done.returncode == 1
        assert [line for line in expected if line not in done.stderr] == []
    assert not (tmp_path / "realtask-data").exists()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[2]", "[2, 9]", "ai.errors_at: there is no trial 9"),
        ("errors_at = [2]", "", "ai: say when the AI errs"),
        ("errors_at = [2]", "accuracy = 0.95", "ai.accuracy: it rounds to no error"),
        ("[2]", "[2]\naccuracy = 0.5", "ai: errors_at and accuracy"),
        ("[2]", '[2]\nlanguage = "de"', "ai.language: there is no such key. It belongs at the top"),
        ("question =", "qestion =", "task.qestion: there is no such key. Did you mean 'question'"),
        ("= 4", "= 8", "it has 6 items besides practice, but each person needs 8"),
        ("= 4", '= 4\nproxy_fact = "{wrong}"', "task.proxy_fact: {wrong} stands for nothing"),
        ('"advice"', '"explanation"', "arms.one: it has no designs"),
        ('"advice"', '"advice"\ntiming = "later"', "arms.one.timing: it should be 'at_once'"),
        ('"advice"', '"advice"\nwait_seconds = 3', "arms.one.wait_seconds: nobody would wait"),
        ('"advice"', '"advice"\nask.x = "daily"', "arms.one.ask.x: it should be 'start'"),
        ('"advice"', '"none"\ntiming = "on_demand"', "arms.one.timing: this arm has no advice"),
        ("[ai]", '[wording]\ntrial = "{n}"\n[ai]', "wording.trial: {n} stands for nothing"),
        ("[ai]", '[designs.x]\nuse = "confidnce"\n[ai]', "Did you mean 'confidence'"),
        ("[ai]", '[designs.x]\nuse = "text"\nsettings.colum = "a"\n[ai]', "settings are: column"),
        ("[ai]", '[designs.x]\nuse = "text"\ncolumn = "a"\n[ai]', "write settings.column"),
        ("[ai]", '[questions.q]\nprompt = "?"\n[ai]', "give exactly one of scale"),
        ("[ai]", '[items]\nfile = "gone.xlsx"\n[ai]', "gone.xlsx does not exist"),
        ("[ai]", "[people.p.means.two]\naccuracy = 0.7\n[ai]", "unknown arm 'two'"),
        ("[ai]", '[analysis]\nfamilies.a = [{ measure = "joy" }]\n[ai]', "joy"),
        (
            "[ai]",
            '[checks.c]\nprompt = "Pick"\nscale = "five"\nexpect = "9"\nafter_block = 1\n[ai]',
            "checks.c.expect: '9' is not one of its answers",
        ),
    ],
)
def test_one_mistake_is_one_problem(tmp_path, old, new, expected):
    (problem,) = problems_of(own_study(tmp_path, (BINARY + ADVICE).replace(old, new)))
    assert expected in problem


@pytest.mark.parametrize(
    ("settings", "columns", "expected"),
    [
        (BINARY + ADVICE, {"ai": lambda n: LABELS[n % 2]}, "the model is wrong on 0 items"),
        (BINARY + ADVICE, {"truth": lambda n: LABELS[n > 0]}, "lopsided: 'yes' would be true on 3"),
        (BINARY + ADVICE, {"wrong": "Junk"}, "rows 3, 5, 7: the AI's 'wrong' answer is not wrong"),
        (BINARY + ADVICE, {"feature_Kind": lambda n: LABELS[n % 2]}, "'feature.kind' shows people"),
        (BINARY + ADVICE, dict.fromkeys(["truth", "feature_y"], lambda n: n % 2), "'feature.y'"),
        (ACTUAL, {"ai_why": lambda n: f"Filed as {LABELS[n % 2]}"}, "gives away the true answer"),
        (ACTUAL.replace('= "why"', '= "ai.why"'), {"ai_why": "Links"}, "'why', without 'ai.'"),
        (BINARY + ADVICE, {"ai": "7"}, "Or label the sheet's own values"),
        (ACTUAL, {"right_why": "Fine", "wrong_why": ""}, "when the AI is wrong: its 'why' cell"),
        (
            PROXY,
            {"right_why": lambda n: "So it is junk" if n == 3 else "Links", "wrong_why": "Tone"},
            "row 5: design 'why' gives away the AI's decision",
        ),
        (
            PROXY,
            {
                "right_why": lambda n: f"Not {LABELS[1 - n % 2]}",
                "wrong_why": lambda n: f"Not {LABELS[n % 2]}",
            },
            "gives away the AI's decision",
        ),
        (NUMERIC + ADVICE, {"truth": lambda n: "9 euros" if n == 1 else "9"}, "row 3: '9 euros'"),
        (NUMERIC + ADVICE, {"truth": lambda n: 4000 - 1500 * (n > 0)}, "row 2: 'truth' is outside"),
    ],
)
def test_a_bank_that_would_spoil_the_study_is_refused(tmp_path, settings, columns, expected):
    (problem,) = problems_of(own_study(tmp_path, settings, messages(**columns)))
    assert expected in problem


@pytest.mark.parametrize(
    ("settings", "right", "wrong"),
    [
        (PROXY, "Junk words: 3", "Junk words: 1"),
        (PROXY, "Wanted or junk? Links decide", "No links"),
        (ACTUAL, lambda n: f"So {LABELS[n % 2]}", lambda n: f"So {LABELS[1 - n % 2]}"),
        (ACTUAL, lambda n: f"Not {LABELS[1 - n % 2]}", lambda n: f"Not {LABELS[n % 2]}"),
        (PROXY.replace("use =", "may_name_answers = true\nuse ="), lambda n: LABELS[n % 2], "Tone"),
    ],
)
def test_naming_an_answer_is_not_always_a_leak(tmp_path, settings, right, wrong):
    rows = messages(right_why=right, wrong_why=wrong)
    assert len(load_study(own_study(tmp_path, settings, rows)).items) == 6


def test_a_design_may_not_write_the_missing_decision_as_none(tmp_path):
    def study(text):
        code = {"designs.py": f"def mine(evidence):\n    return {text}\n"}
        settings = PROXY.replace('"text"\nsettings.column = "why"', '"designs.py:mine"')
        return own_study(tmp_path, settings, files=code)

    (problem,) = problems_of(study('f"I am sure of {evidence.decision}"'))
    assert "designs.py, line 1: in the proxy task there is no decision" in problem
    assert load_study(study('evidence.decision or "None of its words stand out"')).items


def test_an_explanation_that_ignores_errors_earns_a_note(tmp_path):
    (note,) = load_study(own_study(tmp_path, ACTUAL, messages(ai_why="Links"))).cautions()
    assert "whether the AI is right or wrong" in note
