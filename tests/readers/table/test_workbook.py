import io

import openpyxl

from tests.readers.reading import events, read


def test_a_cell_that_is_merged_downwards_holds_for_each_of_its_rows():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ("item", "judge", "verdict"), ("q1", "a", "pass"), (None, "b", "fail"), ("q2", "a", "pass"):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(file)
    votes = events(read(file.getvalue(), "votes.xlsx"))
    assert [(one.item, one.component) for one in votes] == [("q1", "a"), ("q1", "b"), ("q2", "a")]
