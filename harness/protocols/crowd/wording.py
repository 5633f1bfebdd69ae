"""The protocol's own words. A study's `[prompts]` table replaces any of them."""

from typing import Annotated

from pydantic import Field

from realtask.analysis.design.outline import Strict

FivePoints = Annotated[list[str], Field(min_length=5, max_length=5)]


class Prompts(Strict):
    yes: str = "Yes"
    no: str = "No"

    propose_title: str = "Your prediction task"
    propose_help: str = (
        "Write one target question, then {inputs} input questions whose answers would help to "
        "predict it. Other people will read them, so leave out anything that identifies you."
    )
    target: str = "Target question: what should be predicted about a person?"
    input: str = "Input question {n} of {inputs}"
    answer_type: str = "What kind of answer does it take?"
    boolean: str = "Yes or no"
    numeric: str = "A number"
    unit: str = "In what unit? For a count, name what is counted."
    own_answer: str = "Your own answer"
    send_proposal: str = "Send my task"

    vote_title: str = "Pair {n} of {total}"
    sides: tuple[str, str] = ("Task A", "Task B")
    vote: str = "Which task is more important?"
    describe_title: str = "Describe task {n} of {total}"
    to_predict: str = "To predict: {question}"
    predicted_from: str = "From the answers to:"
    topic: str = "What is this task mostly about?"
    importance: str = "This task is important."
    usefulness: str = "Those answers would help to make the prediction."
    agreement: FivePoints = [
        "Strongly disagree",
        "Disagree",
        "Neutral",
        "Agree",
        "Strongly agree",
    ]
    share_yes: str = "How many people would answer yes to “{question}”"
    shares: FivePoints = ["No one", "A few", "About half", "Most", "Everyone"]
    questions_title: str = Field("The questions of task {n}", description="May hold {total}.")
    objective: str = "“{question}” What does this ask for?"
    fact: str = "A fact"
    opinion: str = "An opinion"
    answerable: str = "Could most people answer it?"

    answer_title: str = "Questions about you: {n} of {total}"
    check_title: str = "A quick check"
    check: str = "To show that you are reading, please choose “{answer}”."
    withdrawn: str = "(This question has been withdrawn. Any answer will do.)"
