"""Tells apart the items that one trace handles, so that each is a loop of its own.

A turn is a model call, or a step in code that returned something. A lane is the turns on one item.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from auditor.core.answers import BY_SPAN, BY_TEXT
from auditor.core.events import JUDGE
from auditor.core.vocabulary import PASS
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.nodes import Node
from auditor.readers.otlp.replies import as_text
from auditor.readers.otlp.steps import Tree

# Node rounds a span's start down to the millisecond, so a step can seem to begin before the last one ended.
CLOCK_SLACK = 2000
# A prompt quotes an output when it holds this share of its pairs of words.
QUOTED = 0.6
# How many of the lanes that were last active a turn may join.
_MOST_OPEN = 64
# Work to judge comes after the instructions, so more of a long text's end is compared than of its start.
_HEAD, _TAIL = 4_000, 16_000
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]|[^\W_\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]+"
)

Pairs = frozenset[tuple[str, str]]


class Wording:
    """The pairs of neighbouring words in each turn's prompt and output, worked out once."""

    def __init__(self) -> None:
        self._prompts: dict[Node, Pairs] = {}
        self._outputs: dict[Node, Pairs] = {}

    def prompt(self, turn: Node) -> Pairs:
        if turn not in self._prompts:
            self._prompts[turn] = _pairs(turn.prompt)
        return self._prompts[turn]

    def output(self, turn: Node) -> Pairs:
        """Of an object, only its main text is passed on."""
        if turn not in self._outputs:
            output = turn.output
            is_object = output and output.defects and not output.veiled and "word:first" not in output.parts
            text = " ".join(map(as_text, output.defects)) if output and is_object else output and output.text
            self._outputs[turn] = _pairs((text or "")[-_HEAD:])
        return self._outputs[turn]

    def quoted(self, output_of: Node, by: Node) -> float | None:
        """None when either text is not recorded."""
        prompt, output = self.prompt(by), self.output(output_of)
        return len(output & prompt) / len(output) if prompt and output else None


def _pairs(text: str) -> Pairs:
    text = text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]} {text[-_TAIL:]}"
    if "\\" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)
    return frozenset(pairwise(_WORD.findall(text.casefold())))


def slack_of(node: Node) -> int:
    """How long before its end the next step may begin. A stream's span is often closed a little late."""
    return max(CLOCK_SLACK, (node.span.end - node.span.start) // 20 if node.is_call else 0)


def turns_of(tree: Tree) -> list[Node]:
    turns = [node for node in tree.nodes.values() if node.is_call]
    turns += [step.node for step in tree.steps if step.is_code]
    return sorted(turns, key=lambda node: (node.order, node.span.id))


def lanes_of(turns: Sequence[Node], tree: Tree, rule: str, wording: Wording) -> list[list[Node]]:
    if len({turn.component for turn in turns}) == len(turns):
        return [list(turns)]
    is_flat = len({turn.parent for turn in turns}) == 1
    scopes, together = {} if is_flat else _scopes(turns, tree, rule), defaultdict(list)
    for turn in turns:
        together[scopes.get(turn) or scopes.get(turn.parent)].append(turn)
    return [lane for own in together.values() for lane in _untangled(own, rule, wording)]


def mark_requests(lane: Sequence[Node], tools_run: set[str]) -> None:
    """Of a step's calls in a row, one that calls a tool is no answer, unless that tool is how it answers."""
    for _, group in groupby((turn for turn in lane if turn.is_call), key=lambda turn: turn.component):
        *earlier, last = group
        for call in earlier:
            tools = [] if says.ANSWERS in call.span.attributes else call.tools
            is_final = last.tools == tools and tools_run.isdisjoint(tools)
            call.is_request = bool(tools) and not is_final
        last.is_request = False


def _scopes(turns: Sequence[Node], tree: Tree, rule: str) -> dict[Node | None, Node]:
    """For each span, the outermost one around it that is one of several, each holding the work on an item."""
    first: dict[Node, Node] = {}
    components: dict[Node, set[str]] = defaultdict(set)
    loops: set[Node] = set()
    for turn in turns:
        node = turn.parent
        while node and turn.component not in components[node] and len(components[node]) < 3:
            components[node].add(turn.component)
            opener = first.setdefault(node, turn)
            # A call and the code that routes its answer are one step's work.
            is_own = not turn.is_call and opener.step and opener.step.node is node
            if opener is not turn and (not is_own or says.ACCEPTED in node.span.attributes):
                loops.add(node)
            node = node.parent
    siblings = defaultdict(list)
    for node, opener in first.items():
        siblings[node.parent, opener.component].append(node)
    own: set[Node] = set()
    for group in siblings.values():
        if len(group) > 1 and not loops.isdisjoint(group):
            is_agent = says.ACCEPTED in group[0].span.attributes
            if rule == BY_SPAN or is_agent or _overlap(group):
                own.update(group)
    scopes: dict[Node | None, Node] = {}
    for node in tree.parents_first if own else ():
        if scope := scopes.get(node.parent) or (node if node in own else None):
            scopes[node] = scope
    start = min((node.span.start for node in own), default=0)
    end = max((node.span.end for node in own), default=0) - CLOCK_SLACK
    # Other steps in between show that those spans hold only a part of the work on an item.
    outside = (turn for turn in turns if turn.is_call and turn not in scopes)
    return {} if any(start < turn.span.start < end for turn in outside) else scopes


def _overlap(nodes: Sequence[Node]) -> bool:
    ordered = sorted(nodes, key=lambda node: node.order)
    return any(later.span.start + CLOCK_SLACK < one.span.end for one, later in pairwise(ordered))


@dataclass(eq=False)
class _Lane:
    turns: list[Node]
    # What it first asked, and the pairs of words that each step's latest output added to that.
    asked: Pairs = frozenset()
    news: dict[str, Pairs] = field(default_factory=dict)
    known: Pairs = frozenset()

    def add(self, turn: Node, wording: Wording) -> None:
        if not self.turns:
            self.asked = wording.prompt(turn)
        self.turns.append(turn)
        self.news[turn.component] = wording.output(turn) - self.asked
        self.known = self.asked.union(*self.news.values())

    def is_continued_by(self, prompt: Pairs) -> bool:
        """It asks the same again, or quotes the work or the feedback."""
        if self.asked and len(self.asked - prompt) <= (len(self.asked) > 3):
            return True
        return any(len(new) > 1 and len(new & prompt) >= QUOTED * len(new) for new in self.news.values())


def _opener(turns: list[Node], rule: str) -> str | None:
    """The step with which the work on each item begins, if there may be several items."""
    calls = defaultdict(list)
    for turn in turns:
        if turn.is_call:
            calls[turn.component].append(turn)
    for place, (component, own) in enumerate(calls.items()):
        if len(own) > 1 and (rule == BY_TEXT or _overlap(own)):
            # Several votes at once are not several items.
            judges = (own[0].step and own[0].step.role == JUDGE) or (own[0].output and own[0].output.looks)
            return None if place and judges else component
    return None


def _untangled(turns: list[Node], rule: str, wording: Wording) -> Iterator[list[Node]]:
    if (opener := _opener(turns, rule)) is None:
        yield turns
        return
    start = next(place for place, turn in enumerate(turns) if turn.component == opener)
    lanes: list[_Lane] = []
    # Which step has followed which.
    usual: set[tuple[str, str]] = set()
    active: dict[_Lane, None] = {}
    for turn in turns[start:]:
        lane = _lane_of(turn, list(active), usual, wording, may_open=turn.component == opener)
        if lane is None:
            lanes.append(lane := _Lane([]))
        else:
            usual.add((lane.turns[-1].component, turn.component))
        lane.add(turn, wording)
        active.pop(lane, None)
        active[lane] = None
        if len(active) > _MOST_OPEN:
            del active[next(iter(active))]
    lanes[0].turns[:0] = turns[:start]
    yield from (lane.turns for lane in lanes)


def _lane_of(
    turn: Node, lanes: list[_Lane], usual: set[tuple[str, str]], wording: Wording, *, may_open: bool
) -> _Lane | None:
    """The lane whose words it repeats most, else the one that had just become free."""
    begins, prompt = turn.span.start + CLOCK_SLACK, wording.prompt(turn)
    for lane in reversed(lanes):
        last = lane.turns[-1]
        is_inside = (
            not turn.is_call
            and turn.step
            and last.step
            and turn.step.outer is last.step
            and last.step.is_named
        )
        goes_on = last.step is turn.step and last.tools
        if (is_inside or goes_on) and last.span.end <= begins:
            return lane

    def fitness(lane: _Lane) -> tuple[int, bool, bool, bool, int]:
        last = lane.turns[-1]
        is_done = bool(last.output and last.output.looks == PASS)
        follows = (last.component, turn.component) in usual
        return (
            len(lane.known & prompt),
            last.span.end <= begins and last.component != turn.component,
            not is_done,
            follows,
            last.span.end,
        )

    if not may_open:
        ready = [lane for lane in lanes if lane.turns[0].span.end <= begins]
        return max(ready or lanes, key=fitness, default=None)
    free = [lane for lane in lanes if lane.turns[-1].span.end <= begins]
    if prompt:
        return max((lane for lane in free if lane.is_continued_by(prompt)), key=fitness, default=None)
    return max((lane for lane in free if len(lane.news) > 1), key=fitness, default=None)
