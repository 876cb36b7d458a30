from auditor.management.problems import Problems
from auditor.readers.records import Rejected


def test_rejections_of_one_cause_are_summed_up_and_another_cause_still_shows(capsys):
    with Problems("a.csv") as problems:
        for line in (*range(2, 500), 700):
            problems.say(Rejected(line, "score", f"expected a number, not 'x{line}'"))
        problems.say(Rejected(800, None, "the row has 2 cells, but the header has 3"))
    *shown, other, summary = capsys.readouterr().err.splitlines()
    assert len(shown) == 5
    assert "line 800" in other
    assert summary.startswith("a.csv: 494 more like this, on lines 7-499, 700;")
