"""A small study with a quiz, a branch and a time limit."""

from support.authoring import messages, own_study

TASK = """
[task]
question = "Spam?"
options = { no = "Wanted", yes = "Junk" }
[ai]
accuracy = 0.75
"""
BRANCHING = """
[bonus]
per_correct = 0.1
currency = "£"
[pages.how]
title = "How it works"
text = "You have the last word."
[questions]
who = { prompt = "Who decides?", options = ["The AI", "I do", "Me"], expect = ["I do", "Me"] }
cooks = { prompt = "Do you cook?", options = ["Yes", "No"] }
dish = { prompt = "Your best dish?", type = "line", only_if = { cooks = "Yes" } }
often = { prompt = "How often?", scale = "five" }
[stages]
quiz = { ask = ["who"], tries = 2 }
kitchen = { ask = ["often"], only_if = { cooks = "Yes" }, title = "Kitchen" }
[stages.timed]
trials = 2
accuracy = 0.5
time_limit = 600
timing = "on_demand"
feedback = ["correct", "earnings"]
[arms.main]
assistance = "advice"
stages = ["how", "quiz", "cooks", "kitchen", "timed", "dish"]
"""


def staged_study(folder, settings=BRANCHING, items=8, **columns):
    return own_study(folder, TASK + settings, messages(items, **columns))
