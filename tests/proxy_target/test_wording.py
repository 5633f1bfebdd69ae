"""A study file can replace every word that the workbench shows to a participant."""

import html
import re
from dataclasses import replace

import pytest
import streamlit as st

from realtask.conditions.proxy_target.proxy import Proxy
from realtask.conditions.proxy_target.scoring import Scorer
from realtask.conditions.proxy_target.search import Search
from realtask.conditions.proxy_target.strategies import STRATEGIES
from realtask.harness.protocols.proxy_target.phrases import Phrases
from realtask.harness.protocols.proxy_target.wording import WorkbenchWording
from realtask.harness.workbench import figures
from realtask.harness.workbench.markup import show
from realtask.harness.workbench.views import draw_views
from realtask.stimuli.survey.table import Variable

START = Proxy.of([("Q12a", 4, False), ("Q17b", 4, False)])


@pytest.fixture(scope="module")
def wordless(survey):
    variables = {name: Variable(name=name, labels={4: "4", 5: "5"}) for name in survey.variables}
    return Scorer(replace(survey, variables=variables))


def cyrillic(text):
    """Keeps the placeholders, and adds markup that must show as it is typed."""
    return re.sub(r"({\w+})|[A-Za-z]", lambda found: found[1] or "ж", text) + "<ж>"


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_english_is_left(wordless, strategy, monkeypatch):
    views = []
    monkeypatch.setattr(
        st.components.v2, "component", lambda *_, **__: lambda data, **_: views.append(data)
    )
    own = {
        key: cyrillic(text) if isinstance(text, str) else list(map(cyrillic, text))
        for key, text in WorkbenchWording()
    }
    say = Phrases(WorkbenchWording(**own | {"metric": "жж"}))
    search = Search(wordless, {name: int(name[1:3]) for name in wordless.survey.variables})
    search.start(START, strategy, "macro_f1", {})
    draw_views(search, print, say, opposed={})
    search.rate({"Q12a": 1})
    search.exclude("Q19a")
    search.inspect(replace(START, cutoff=2))
    search.adopt()
    search.inspect(START.without("Q12a"))
    draw_views(search, print, say, opposed={})
    now = figures.summary(search, START)
    show("final", say=say, survey=search.survey, state=search.state, now=now, held_out=False)
    show("clock", say=say, seconds=1, title="")

    markup = "".join(views)
    spoken = re.findall(r'(?:aria-label|title)="([^"]*)"', markup)
    text = html.unescape(" ".join([re.sub(r"<[^>]*>", " ", markup), *spoken]))
    assert re.findall("[A-Za-z]+", re.sub(r"Q\d+[a-z]", "", text)) == []
    assert "<ж>" in text and "<ж>" not in markup
