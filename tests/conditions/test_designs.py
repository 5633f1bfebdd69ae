import pytest

from realtask.analysis.errors import InputError
from realtask.conditions import Bars, Bullets, Evidence, Highlights, Overlay, Table, Text
from realtask.conditions.designs.registry import load_design

LOAN = {"features": {"Debt": "900", "Age": "31"}, "options": ("Refuse", "Approve")}


def run(use, fields, settings=None, folder=None, **item):
    return load_design(use, folder, settings or {})(Evidence(fields=fields, **LOAN | item))


@pytest.mark.parametrize(
    "fields",
    [
        {"weights": "Age: 0.1 | Debt <= 9:00: -0.4"},
        {"Weights": "Age:0,1\nDebt <= 9:00 : −0,4"},
        {"weights": '{"Age": 0.1, "Debt <= 9:00": -0.4}'},
        {"weights": "[('Age', 0.1), ('Debt <= 9:00', -0.4)]"},
        {"weights.Age": "1e-1", "weights.Debt <= 9:00": "-0.4", "weights.Unused": ""},
    ],
)
def test_weights_are_read_in_each_form_and_ranked(fields):
    expected = Bars((("Debt <= 9:00", -0.4), ("Age", 0.1)), "Refuse", "Approve")
    assert run("attribution", fields) == (expected,)


@pytest.mark.parametrize("cell", ["0.87", "0,87", "87%", "87 %"])
def test_confidence(cell):
    assert run("confidence", {"confidence": cell}) == (Bars({"87% confident": 0.87}, limit=1),)


@pytest.mark.parametrize(
    ("use", "fields", "message"),
    [
        ("confidence", {"confidence": "87"}, "from 0 to 1"),
        ("confidence", {"confidence": ""}, "cell is empty"),
        ("confidence", {"sureness": "1"}, "has no 'confidence'. It has: sureness"),
        ("attribution", {"weights": "Age: 1,234"}, "decimal or thousands"),
        ("attribution", {"weights": "Age: nan"}, "not a number"),
        ("attribution", {"weights": "Age 0.3"}, "as pairs"),
        ("counterfactual", {"changes": "Income: 5"}, "no feature"),
        ("highlights", {"weights": "absent: 1"}, "no word"),
        ("saliency", {"saliency": "map.png"}, "needs an image"),
    ],
)
def test_bad_evidence_is_explained(use, fields, message):
    with pytest.raises(InputError, match=message):
        run(use, fields)


def test_highlights_shade_whole_words_and_keep_the_text():
    fields = {"weights": "free: 0.8 | free gift: 0.5 | 無料: -1"}
    (block,) = run("highlights", fields, text="Free gift, carefree 今無料です")
    pieces = (("Free gift", 0.5), (", carefree 今", 0), ("無料", -1), ("です", 0))
    assert block == Highlights(pieces, "Refuse", "Approve")


def test_saliency_lies_over_the_items_image():
    blocks = run("saliency", {"saliency": "map.png"}, {"alt": "Map"}, image="a.jpg")
    assert blocks == (Overlay("a.jpg", "map.png", "Map"),)


def test_counterfactual_names_the_foil_only_in_the_actual_task():
    table = Table((("Debt", "900", "200"),), ("", "Now", "Changed to"))
    actual = run("counterfactual", {"changes": "debt: 200"}, decision="Refuse")
    proxy = run("counterfactual", {"changes": "debt: 200"})
    assert actual == (Text("It would say “Approve” with these changes:"), table)
    assert proxy == (Text("It would decide differently with these changes:"), table)


def test_contrastive_takes_the_foil_from_the_sheet_among_many_options():
    fields, options = {"why": "a | b", "why_not": "c", "foil": "Fox"}, ("Cat", "Dog", "Fox")
    actual = run("contrastive", fields, decision="Dog", options=options)
    assert [actual[0].text, actual[2].text] == ["Why “Dog”", "Why not “Fox”"]
    assert actual[1::2] == (Bullets(("a", "b")), Bullets(("c",)))
    assert not any(o in repr(run("contrastive", fields, options=options)) for o in options)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def mine(evidence)\n    pass", r"own.py, line 1: SyntaxError"),
        ("\nimport not_installed", r"own.py, line 2: ModuleNotFoundError"),
        ("def mine(evidence):\n    x = 1\n    return x / 0", r"own.py, line 3: ZeroDivisionError"),
        ("def mine(evidence):\n    return evidence['gone']", r"own.py, line 2: .* no 'gone'"),
        ("def mine(evidence):\n    return evidence.truth", r"own.py, line 2: AttributeError"),
        ("def mine(evidence):\n    raise SystemExit", r"own.py, line 2: SystemExit"),
        ("\n\ndef mine(evidence):\n    pass", r"own.py, line 3: it returned NoneType"),
        ("def mine():\n    pass", "cannot be called with the evidence"),
        ("def mines(evidence):\n    pass", "Did you mean 'mines'"),
        (
            "from realtask.conditions import Bars\ndef mine(e):\n    return Bars({'a': 'much'})",
            r"own.py, line 3: Bars\(...\) was given a wrong value",
        ),
    ],
)
def test_a_mistake_in_a_design_is_reported_by_file_and_line(tmp_path, code, message):
    (tmp_path / "own.py").write_text(code)
    with pytest.raises(InputError, match=message):
        run("own.py:mine", {}, folder=tmp_path)


def test_an_installed_package_adds_designs(tmp_path, monkeypatch):
    (tmp_path / "lab_designs.py").write_text("def shout(e, end=''):\n    return e['why'] + end")
    (about := tmp_path / "lab_designs-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: lab-designs\nVersion: 1\n")
    points = "[realtask.designs]\nshout = lab_designs:shout\nbroken = lab_designs:gone\n"
    (about / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    assert run("shout", {"why": "Debt"}, {"end": "!"}) == (Text("Debt!"),)
    with pytest.raises(InputError, match="installed but fails to load"):
        run("broken", {})
