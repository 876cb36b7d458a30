"""Gives each step its role in the light of what was learned, and reads a judge's verdict from its output."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec.structs import replace

from auditor import limits
from auditor.core.answers import NOT_UNDERSTOOD, Answer, Reading
from auditor.core.config import PointConfig
from auditor.core.events import GENERATOR, JUDGE, REPAIRER, WATCHDOG
from auditor.core.vocabulary import FAIL, PASS, Vocabulary
from auditor.readers.otlp import wording
from auditor.readers.otlp.evaluations import Evaluation
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.otlp.outputs import Output, fold
from auditor.readers.otlp.parts import Read, read_output, value_of
from auditor.readers.otlp.steps import GUESSED, Tree

Answers = Mapping[tuple[str, str], Answer]
Readings = Mapping[tuple[str, str], Reading]

_UNKNOWN = Reading()


class Reader:
    def __init__(self, tree: Tree, picked: Answers, readings: Readings) -> None:
        self.tree, self._picked, self._readings = tree, picked, readings
        points = {step.node.point for step in tree.steps}
        own = [(point, reading) for (point, _), reading in readings.items() if point in points]
        # Where a judge is seen to check work in its own trace, the work that it never sees is known too.
        self.knows_work = {point for point, one in own if one.follows_work and one.gives_verdicts}
        self.knows_loop = {point for point, one in own if one.answers}
        self.items = next((one.items for _, one in own if one.answers), _UNKNOWN.items)

    def reading(self, step: Step) -> Reading:
        return self._readings.get((step.node.point, step.component), _UNKNOWN)

    def declared(self, step: Step) -> Answer | None:
        component = self.tree.config.point(step.node.point).components.get(step.component)
        return self._picked.get((step.node.point, step.component)) or (
            component.answer if component else None
        )

    def is_advisory(self, point: str, component: str) -> bool:
        return component in self.tree.config.point(point).advisory

    def revise_guesses(self) -> None:
        for step in self.tree.steps:
            if step.source not in GUESSED:
                continue
            reading = self.reading(step)
            if reading.role != GENERATOR:
                step.role, step.source = reading.role, "inferred"
            elif step.role == REPAIRER and step.node.point in self.knows_loop:
                step.role, step.source = GENERATOR, "default"
            elif reading.gives_verdicts is False and (
                step.role == JUDGE or (step.role == WATCHDOG and not reading.follows_work)
            ):
                step.role, step.source = GENERATOR, "output"
        # What follows mere comments repairs nothing.
        if all(step.role != JUDGE for step in self.tree.steps) and "output" in {
            step.source for step in self.tree.steps
        }:
            for step in self.tree.steps:
                if (step.role, step.source) == (REPAIRER, "name"):
                    step.role, step.source = GENERATOR, "default"
        self.tree.find_products()

    def read(self, turn: Node, evaluations: Sequence[Evaluation] = ()) -> tuple[Read, str] | None:
        """With how it was read. None when the step's output is not recorded."""
        output, step = answer_of(turn, evaluations), turn.step
        if output is None or step is None:
            return None
        if answer := self.declared(step):
            return read_output(output, answer), "declared"
        answers = self.reading(step).answers
        if not answers:
            return _plainly(output), "plain"
        present = (one for one in answers if value_of(output, one.conditions[0].part) is not None)
        read = read_output(output, next(present, answers[0]))
        if read.score is not None and self.tree.config.point(turn.point).threshold is not None:
            # The point's own threshold beats an inferred one.
            return read._replace(verdict=None, defects=output.defects), "declared"
        return read, "inferred"

    def meaning(self, label: str | None, score: float | None, point: str) -> str | None:
        """What the analyses will make of a verdict: pass, fail or neither."""
        declared = self.tree.config.point(point)
        if label:
            return _meaning(label[: limits.MAX_NAME_CHARS], tuple(declared.passing), declared.threshold)
        if not isinstance(score, int | float) or declared.threshold is None:
            return None
        return FAIL if score < declared.threshold else PASS


@lru_cache(maxsize=1024)
def _meaning(label: str, passing: tuple[str, ...], threshold: float | None) -> str | None:
    found = Vocabulary.of([label], PointConfig(passing=passing, threshold=threshold)).read(label)
    return found if found in (PASS, FAIL) else None


def _plainly(output: Output) -> Read:
    if output.broken:
        return Read(None, None, output.broken, [])
    if output.looks in (PASS, FAIL):
        return Read(output.looks, output.score, None, output.defects if output.looks == FAIL else [])
    if output.score is not None:
        return Read(None, output.score, None, [])
    return Read(None, None, NOT_UNDERSTOOD, [])


def answer_of(turn: Node, evaluations: Sequence[Evaluation] = ()) -> Output | None:
    """A turn's output, with what its step then returned and the step's evaluation as further parts."""
    output, step = turn.output, turn.step
    is_last = step and step.is_named and step.node is not turn and step.calls[-1:] == [turn]
    if step and is_last and not step.node.span.error and (returned := step.node.output):
        output = _joined(output, returned)
    if len(evaluations) == 1 and not evaluations[0].error:
        name, label, score = evaluations[0].name, evaluations[0].label, evaluations[0].score
        given = {"evaluation:label": label, "evaluation:score": score}
        parts = {part: fold(value) for part, value in given.items() if value is not None}
        word = parts.get("evaluation:label")
        looks = wording.meaning(word) or wording.meaning_of_flag(name, word)
        output = output or Output()
        output = replace(output, parts=parts | output.parts, looks=looks or output.looks)
    return output


def _joined(output: Output | None, returned: Output) -> Output:
    if output is None:
        return returned
    joined = replace(output, parts=output.parts | returned.parts)
    # A graph's state may still hold an earlier verdict, so only a bare result stands in for the output's own.
    if output.looks is None and output.score is None and len(returned.parts) <= 3:
        return replace(joined, looks=returned.looks, score=returned.score)
    return joined
