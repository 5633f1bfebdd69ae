"""The analysed data in the Psych-DS layout, for an archive."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from realtask.analysis.report.blocks import SIMULATED_LABEL, Part
from realtask.analysis.tables import write_csv

MEANINGS = {
    "study": "The study's name.",
    "participant": "An id that is unique within the study.",
    "arm": "The group that the person was assigned to.",
    "cell": "The counterbalancing cell within the arm.",
    "status": "Whether the person finished.",
    "excluded": "The exclusion rule that the person met, if any.",
    "left_out": "Why the person is not in the main analysis; empty if they are.",
    "simulated": "true for a simulated person, who is no evidence about real people.",
    "task": "proxy: predict the AI's decision. actual: make the decision.",
    "design": "The explanation design shown, if any.",
    "block": "The block of trials, from 1.",
    "position": (
        "The trial's place in the session, from 1; for a rating, the trial that it follows."
    ),
    "item": "The item shown.",
    "truth": "The item's true answer.",
    "ai": "The AI's decision.",
    "first_answer": "The person's answer before seeing advice.",
    "answer": "The final answer; in the proxy task, the prediction of the AI's decision.",
    "correct": "Whether the answer equals the truth; in the proxy task, the AI's decision.",
    "rt_ms": "Response time in milliseconds.",
    "advice_opened": "Whether the person asked to see the advice.",
    "measure": "The rating or choice asked for.",
    "value": "The rating; yes is 1 and no is 0. Among options, 1 for the one chosen.",
    "choice": "The design chosen.",
    "stage": "The stage of the study.",
    "period": "Which of the person's blocks of one level this was, from 0.",
    "ai_right": "1 if the AI was right on the trial that was rated, and 0 if it was wrong.",
}
BY_PREFIX = {
    "factor.": "The level of this factor.",
    "covariate.": "The person's value of this covariate.",
    "order": "The level that the person met first.",
}


def study_keys(parts: Sequence[Part]) -> list[str]:
    """A distinct name for each part in the letters and digits that Psych-DS allows."""
    keys = [re.sub("[^a-zA-Z0-9]", "", part.study)[:40] or "study" for part in parts]
    folded = [key.lower() for key in keys]
    return [
        key if folded.count(key.lower()) == 1 else f"{key}part{n}" for n, key in enumerate(keys, 1)
    ]


def _meaning(column: str) -> str:
    by_prefix = (text for prefix, text in BY_PREFIX.items() if column.startswith(prefix))
    return MEANINGS.get(column) or next(by_prefix, "")


def write_bundle(parts: Sequence[Part], folder: Path) -> None:
    (folder / "data").mkdir(parents=True, exist_ok=True)
    columns: dict[str, None] = {}
    for part, key in zip(parts, study_keys(parts), strict=True):
        for name, frame in part.data.items():
            if len(frame):
                frame = frame.assign(simulated=frame.get("simulated", part.simulated))
                kind = re.sub("[^a-zA-Z0-9]", "", name)
                write_csv(frame, folder / "data" / f"study-{key}_type-{kind}_data.csv")
                columns |= dict.fromkeys(frame)
    studies = [part for part in parts if part.data]
    description = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": "; ".join(part.title for part in studies),
        "description": " ".join(
            f"{part.study}: {part.summary}" + f" {SIMULATED_LABEL}." * part.simulated
            for part in studies
        ),
        "variableMeasured": [
            {"@type": "PropertyValue", "name": name}
            | ({"description": meaning} if (meaning := _meaning(name)) else {})
            for name in columns
        ],
    }
    path = folder / "dataset_description.json"
    path.write_text(json.dumps(description, indent=2, ensure_ascii=False), "utf-8")
