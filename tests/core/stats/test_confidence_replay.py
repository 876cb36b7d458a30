from random import Random

from auditor.core.stats.confidence_replay import Ballot, confidence_replay, winners


def test_the_sum_and_the_mean_can_disagree():
    assert winners([("A", 0.7), ("A", 0.7), ("B", 0.9)]) == {"majority": "A", "summed": "A", "mean": "B"}


def test_one_judge_that_is_wrong_and_certain_ruins_the_mean():
    random = Random(0)
    honest = [[("right" if random.random() < 0.8 else "wrong", 0.8) for _ in range(4)] for _ in range(300)]
    replay = confidence_replay([Ballot("right", [*votes, ("wrong", 1.0)]) for votes in honest])
    assert replay["mean"]["accuracy"]["value"] < 0.2 < 0.7 < replay["majority"]["accuracy"]["value"]
    assert replay["mean"]["p"] < 0.001 < replay["summed"]["p"]


def test_ties_favour_no_answer_and_no_weighing():
    replay = confidence_replay([Ballot("a", [("a", 0.8), ("b", 0.8)])] * 400)
    assert replay["majority"]["accuracy"]["low"] < 0.5 < replay["majority"]["accuracy"]["high"]
    assert replay["summed"]["gain"]["value"] == 0
    assert confidence_replay([Ballot("a", [("a", 1)] * 2)] * 99)["mean"]["p"] is None
