"""A finished analysis: its numbers as DataFrames, and its report in every format."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from realtask.analysis.options import Progress, quietly
from realtask.analysis.outputs import Output
from realtask.analysis.outputs.unrecorded import earlier_report
from realtask.analysis.report import plots
from realtask.analysis.report.blocks import Figure, Part
from realtask.analysis.report.latex import tables_tex
from realtask.analysis.report.page import render_page
from realtask.analysis.report.psych_ds import study_keys, write_bundle
from realtask.analysis.report.r_script import r_script
from realtask.analysis.stats.results import results_frame
from realtask.analysis.tables import write_csv


def report_output(folder: Path, more: Sequence[str] = ()) -> Output:
    """The files that every report has, and `more`."""
    names = ["report.html", "report.docx", "results.csv", "tables.tex"]
    names += ["psych-ds/dataset_description.json", *more]
    return Output(folder, "report", names, earlier_report)


class Report:
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = list(parts)
        self._images: dict[int, dict[str, bytes]] = {}

    @cached_property
    def results(self) -> pd.DataFrame:
        """Every test and estimate, unrounded: the rows of results.csv."""
        frames = [results_frame(part.results, part.study, part.simulated) for part in self.parts]
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def frames(self) -> dict[str, pd.DataFrame]:
        """Further tables by name, such as `verdicts`, `scores` and `preferences`."""
        names = dict.fromkeys(name for part in self.parts for name in part.frames)
        return {
            name: pd.concat(
                [p.frames[name] for p in self.parts if name in p.frames], ignore_index=True
            )
            for name in names
        }

    def html(self) -> str:
        """The whole report as one page, with its figures inside it."""
        return self._page(["svg"], files=False)

    def write(self, folder: Path | str, progress: Progress = quietly) -> Path:
        """Saves every file or none, replacing an unedited report. Returns the page's path."""
        from realtask.analysis.report.word import write_word

        frames = {f"{name}.csv": f for name, f in (self.frames | {"results": self.results}).items()}
        texts = {"tables.tex": tables_tex(self.parts)}
        if any(part.r_calls for part in self.parts):
            texts["reproduce.R"] = r_script(self.parts)
        output = report_output(Path(folder), [*frames, *texts])
        output.check()
        progress("Drawing the figures")
        texts["report.html"] = self._page(["svg", "png"], files=True)
        progress("Writing the report")
        with output.writing() as draft:
            for name, frame in frames.items():
                write_csv(frame, draft / name)
            for name, text in texts.items():
                (draft / name).write_text(text, "utf-8")
            (draft / "figures").mkdir()
            for _, figure, name in self._figures():
                for kind, image in self._images[id(figure)].items():
                    (draft / "figures" / f"{name}.{kind}").write_bytes(image)
            write_word(self.parts, lambda f: self._images[id(f)]["png"], draft / "report.docx")
            progress("Writing the data bundle")
            write_bundle(self.parts, draft / "psych-ds")
        return output.folder / "report.html"

    def _figures(self) -> Iterator[tuple[Part, Figure, str]]:
        """Each figure with the name of its files, which starts with its number in the report."""
        found = [
            (part, block, f"{key}-{block.name}" if len(self.parts) > 1 else block.name)
            for part, key in zip(self.parts, study_keys(self.parts), strict=True)
            for section in part.sections
            for block in section.blocks
            if isinstance(block, Figure)
        ]
        for number, (part, figure, name) in enumerate(found, 1):
            yield (
                part,
                figure,
                f"{number:02}-{re.sub('[^a-z0-9]+', '-', name.lower())[:80].strip('-')}",
            )

    def _page(self, formats: Sequence[str], files: bool) -> str:
        for part, figure, _ in self._figures():
            if not set(formats) <= self._images.get(id(figure), {}).keys():
                self._images[id(figure)] = plots.render(figure.plot, part.simulated, formats)
        return render_page(self.parts, lambda figure: self._images[id(figure)]["svg"], files)
