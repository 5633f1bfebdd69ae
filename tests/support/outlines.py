"""The design of Buçinca et al. (IUI 2020) as an outline, with the paper's means."""

from realtask.analysis.design.outline import ArmOutline, Choice, Outline, People, Rating

BOTH_ORDERS = [["inductive", "deductive"], ["deductive", "inductive"]]


def rating(measure, every, low=1, high=5, **more):
    positions = list(range(every, 25, every))
    return Rating(measure=measure, prompt="How?", low=low, high=high, positions=positions, **more)


def pair(inductive, deductive):
    return {"inductive": inductive, "deductive": deductive}


def arm(name, weight=1, task="actual", assistance="explanation", orders=BOTH_ORDERS, **more):
    return ArmOutline(
        name=name, weight=weight, task=task, assistance=assistance, orders=orders, **more
    )


ACTUAL_RATINGS = [rating("trust", 4), rating("helpfulness", 12)]
PREFERENCE = [Choice(measure="preference", prompt="Which?")]
ARMS = [
    arm(
        "proxy",
        3,
        "proxy",
        ratings=[
            rating("appropriateness", 1, 0, 1),
            rating("mental_demand", 4, higher_is_better=False),
            rating("trust", 12),
        ],
        choices=PREFERENCE,
    ),
    arm("actual", 3, ratings=ACTUAL_RATINGS, choices=PREFERENCE),
    arm("no_explanation", assistance="advice", orders=[], ratings=ACTUAL_RATINGS),
    arm("no_ai", assistance="none", orders=[]),
]
PAPER = People(
    failed_checks=0.09,
    means={
        "proxy": {
            "accuracy": 0.64,
            "accuracy_ai_wrong": pair(0.40, 0.41),
            "appropriateness": pair(0.83, 0.79),
            "appropriateness_ai_wrong": pair(0.47, 0.50),
            "trust": pair(3.55, 3.40),
            "mental_demand": pair(2.79, 2.94),
        },
        "actual": {
            "accuracy_ai_right": pair(0.78, 0.81),
            "accuracy_ai_wrong": pair(0.63, 0.48),
            "trust": pair(3.44, 3.68),
            "helpfulness": pair(3.65, 3.92),
        },
        "no_explanation": {"accuracy": 0.68, "trust": 3.17},
        "no_ai": {"accuracy": 0.46},
    },
    choices={
        "proxy": {"preference": {"inductive": 0.62}},
        "actual": {"preference": pair(0.37, 0.63)},
    },
)


def paper_outline(**changes):
    settings = {
        "study": "plates",
        "title": "Plates",
        "hash": "abc123",
        "answer_type": "binary",
        "options": ["no", "yes"],
        "items": 24,
        "blocks": 2,
        "trials_per_block": 12,
        "error_positions": [4, 7, 11, 16, 22, 23],
        "errors_per_block": [3, 3],
        "simulated_ai": True,
        "arms": ARMS,
        "attention_checks": 2,
        "exclusion_rules": ["failed 1 or more attention checks"],
        "people": {"paper": PAPER},
    }
    return Outline(**settings | changes)
