"""The protocol's own words. `[wording]` and `[wording.workbench]` replace any of them."""

from pydantic import Field

from realtask.analysis.design.outline import Strict
from realtask.harness.study.wording import Wording


class WorkbenchWording(Strict):
    """Plain text, not Markdown."""

    time_left: str = "Time left:"
    survey: str = Field("{title}", description="Names the survey, under the clock.")
    metric: str = Field("{metric}", description="Names `task.metric`.")
    end_practice: str = "End the practice"
    finish: str = "Finish the task"
    finish_warning: str = "You cannot change the proxy afterwards."
    finish_confirm: str = "Use this proxy"
    time_up: str = "Time is up. This is your final proxy."
    final: str = "Final proxy"
    needs_reason: str = "Please write a sentence or two."
    not_saved: str = "That could not be saved. Please try again."
    offline: str = "Reconnecting. Your work is saved."

    answer: str = "“{label}”"
    either: str = "{others} or {last}"
    or_more: str = "{answer} or more"
    or_less: str = "{answer} or less"
    rule_only: str = "Class 1 if this criterion holds"
    rule_both: str = "Class 1 if both of these criteria hold"
    rule_all: str = "Class 1 if all of these {count} criteria hold"
    rule_any: str = "Class 1 if at least 1 of these {count} criteria holds"
    rule_some: str = "Class 1 if at least {cutoff} of these {count} criteria hold"

    current: str = "Current proxy"
    relevance: str = "Relevance"
    share: str = "In class 1"
    histogram: str = "People by the number of criteria met. Class 1 is right of the line."
    unlabelled: str = "{people} have no label, as their missing answers could change it."
    bars: str = Field("People by criteria met:", description="For screen readers.")
    bar: str = Field("{people} meet {count}.", description="For screen readers.")
    people: str = "{people} people"
    cutoff: str = "Cutoff"
    cutoff_best: str = "The one that scores best"
    cutoff_fixed: str = "At least {cutoff}"

    candidates: str = "Candidates"
    none_left: str = "No change is left that can be scored."
    exclusions: str = "Excluded"
    exclusions_help: str = "Choose one to allow it again."
    questions_help: str = "Choose a question to see what adding, changing or removing it would do."
    included: str = "included"
    excluded: str = "excluded"
    best_help: str = "The best one-step changes, by {metric}."
    line_help: str = "The dashed line is the current proxy."
    thresholds: str = "Change a threshold"
    additions: str = "Add a question"
    deletions: str = "Remove a question"

    rate: str = "Which questions are relevant to your goal?"
    rated: str = "{rated} of {count} rated"
    rate_help: str = (
        "Questions that people answer alike form a factor. One that you do not rate takes the mean "
        "of its factor's ratings, or else counts as not relevant."
    )
    rate_first: str = "Rate at least one question as relevant, and the candidates appear here."
    factor: str = "Factor {factor}"
    rating: str = Field("Relevance of {name}", description="For screen readers.")
    ratings: tuple[str, str, str] = ("No", "Partly", "Yes")
    front: str = "Numbered changes are the Pareto front: nothing beats them on both counts."
    no_front: str = "No single change improves on the current proxy."
    lines_help: str = "The dashed lines cross at the current proxy."
    score: str = "Score"
    gains_both: str = "Gains performance and relevance"
    gains_performance: str = "Gains performance"
    gains_relevance: str = "Gains relevance"
    trades_relevance: str = "Trades relevance for performance"
    trades_performance: str = "Trades performance for relevance"
    loses_performance: str = "Loses performance"
    loses_relevance: str = "Loses relevance"
    loses_both: str = "Loses performance and relevance"
    changes_neither: str = "Changes neither"

    candidate: str = "Candidate"
    candidate_help: str = "Choose a candidate to compare it with the current proxy."
    answers: str = "Answers that count"
    no_answers: str = "None: remove this question"
    answers_now: str = "{answers} (now)"
    is_relevant: str = "Relevant to the goal?"
    before: str = "Current"
    difference: str = "Change"
    cutoff_of: str = "{cutoff} of {count}"
    met_before: str = "Criteria met: current"
    met_after: str = "Criteria met: candidate"
    no_score: str = (
        "This cannot be scored, because nearly everyone would fall in one class. Try other answers."
    )
    full: str = "The proxy is full. Remove a criterion first."
    adopt: str = "Adopt"
    exclude: str = "Exclude"
    allow: str = "Allow again"
    close: str = "Close"

    history: str = "History"
    history_help: str = "Choose a version to go back to it."
    start: str = "Start"
    step_addition: str = "Add {subject}"
    step_threshold: str = "Set {subject}"
    step_deletion: str = "Remove {subject}"
    step_cutoff: str = "Cutoff {subject}"
    step_best_cutoff: str = "Best cutoff"


class ProxyTargetWording(Wording):
    tutorial: str = "Practice for task {block}"
    judging: str = "Which questions are relevant?"
    judging_intro: str = (
        "In task {block}, the model should predict **{goal}**. "
        "How relevant to that is each of these survey questions?"
    )
    judgments: tuple[str, str, str] = ("Not relevant", "Partly relevant", "Relevant")
    task: str = "Task {block} of 2"
    task_intro: str = (
        "The model should predict **{goal}**. Refine the proxy so that it is relevant to this "
        "goal and covers all sides of it, and so that it is predicted better if possible."
    )
    ready: str = "You have up to {minutes} minutes. The clock starts when you go on."
    questionnaire: str = "About task {block}"
    workbench: WorkbenchWording = WorkbenchWording()
