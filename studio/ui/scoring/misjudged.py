"""Lists the answers whose score disagrees with their label or rating."""

from collections.abc import Sequence

from studio.analysis.calibration.labelled_answers import LabelledAnswer, ScoredAnswer
from studio.ui.widgets.plain_table import PlainTable

MOST_ROWS = 500


def _row(labelled: LabelledAnswer, score: float) -> tuple[str, ...]:
    name = labelled.case.name
    if labelled.rival:
        better, worse = (labelled.text, labelled.rival)[:: 1 if labelled.right else -1]
        return name, f"{better}  ›  {worse}", "Preferred", "Does not agree"
    kinds = ("Rated bad", "Rated as right") if labelled.rated else ("Known wrong", "Expected")
    return (
        name,
        labelled.text,
        kinds[labelled.right],
        f"{'Fails' if labelled.right else 'Passes'} with {score:.2f}",
    )


class MisjudgedList(PlainTable):
    def __init__(self, answers: Sequence[tuple[ScoredAnswer, float]], height: int) -> None:
        self._labelled = [each.labelled for each, _ in answers]
        rows = [_row(each.labelled, score) for each, score in answers[:MOST_ROWS]]
        super().__init__(
            "Misjudged answers", ("Case", "Answer", "It is", "The scoring"), rows, 0, 1
        )
        self.setMinimumHeight(height)
        self.selectRow(0)

    @property
    def chosen(self) -> LabelledAnswer:
        return self._labelled[max(0, self.currentRow())]
