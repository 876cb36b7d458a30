"""The auditor's own configuration format."""

import re
from dataclasses import replace

from auditor import limits
from auditor.core.clock import DAY, parse_duration, parse_time
from auditor.core.config import (
    COMBINES,
    LABEL_RULES,
    LATEST,
    Binding,
    Component,
    Config,
    Name,
    PointConfig,
    RuleConfig,
    Waiver,
)
from auditor.core.events import JUDGE, REPAIRER, ROLES, WATCHDOG
from auditor.core.folding import Fold
from auditor.core.identity import identify
from auditor.core.rules.base import SEVERITIES
from auditor.core.rules.registry import RULES
from auditor.readers.config.answers import read_answer
from auditor.readers.config.nodes import Node

SECTIONS = ("models", "aliases", "points", "waivers", "rules", "fold")
FOLD_KEYS = ("points", "components")
TOP_KEYS = (*SECTIONS, "$schema")
BINDING_KEYS = ("model", "fallbacks")
POINT_KEYS = (
    *("components", "guards", "pass", "threshold", "min_agents", "min_sessions", "protected"),
    *("missing", "polling_tools", "volatile_fields", "expect_every"),
    *("combine", "labels", "false_accept_cost"),
)
COMPONENT_KEYS = ("role", "model", "keys")
ROLE_KEYS = {
    JUDGE: ("answer", "advisory"),
    REPAIRER: ("sees", "max_attempts"),
    WATCHDOG: ("timeout_s", "under_lease", "on_failure"),
}
WAIVER_KEYS = ("rule", "point", "reason", "until", "components", "models", "author")
GUARDS = ("count", "type", "clock", "test", "human")
ACTIONS = ("renew", "intervene", "cancel", "escalate")
TRIGGERS = ("lease", "budget")
EXAMINER = "examiner"


def read_native(root: Node) -> Config:
    root.strict_entries(TOP_KEYS)
    root["fold"].strict_entries(FOLD_KEYS)
    return Config(
        fold_points=_fold(root["fold"]["points"]),
        fold_components=_fold(root["fold"]["components"]),
        models={key: _binding(node) for key, node in root["models"].strict_entries().items()},
        aliases={name: _alias(node) for name, node in root["aliases"].strict_entries().items()},
        points={name: _point(node) for name, node in root["points"].strict_entries().items()},
        waivers=tuple(_waiver(node) for node in root["waivers"].items()),
        rules={rule: _rule(rule, node) for rule, node in root["rules"].strict_entries(RULES).items()},
        notes=() if root else (f"{root.at}: The configuration is empty, so it declares nothing to check.",),
    )


def _fold(node: Node) -> Fold:
    rules = node.strict_entries()
    for pattern, name in rules.items():
        if "*" not in pattern:
            name.fail(f"the pattern {pattern!r} needs a * where the id is")
        if "*" in name.text() or len(name.text()) > limits.MAX_NAME_CHARS:
            name.fail(
                f"{pattern!r} must stand for one name, of at most {limits.MAX_NAME_CHARS} characters and no *"
            )
    return Fold({pattern: name.text() for pattern, name in rules.items()})


def _alias(node: Node) -> Name:
    """An alias to a known model means that model, even where a key is named after it."""
    name = node.as_name()
    return replace(name, literal=identify(name.text).model is not None)


def _binding(node: Node) -> Binding:
    if node.is_mapping:
        node.strict_entries(BINDING_KEYS)
    pool = (node["model"] if node.is_mapping else node).items()
    if not pool:
        node.fail(f"the key {node.name!r} names no model")
    fallbacks = tuple(item.as_name() for item in node["fallbacks"].items())
    return Binding(node.at, tuple(item.as_name() for item in pool), fallbacks)


def _point(node: Node) -> PointConfig:
    if not node.name:
        node.fail("a point needs a name")
    node.strict_entries(POINT_KEYS)
    return PointConfig(
        at=node.at,
        components={name: _component(one) for name, one in node["components"].strict_entries().items()},
        guards=tuple(guard.choice(GUARDS, "guard") for guard in node["guards"].items()),
        passing=node["pass"].texts(),
        threshold=node["threshold"].number() if node["threshold"] else None,
        missing=node["missing"].texts(),
        combine=node["combine"].choice(COMBINES, "way to combine") if node["combine"] else None,
        labels=node["labels"].choice(LABEL_RULES, "rule for labels") if node["labels"] else LATEST,
        false_accept_cost=_cost(node["false_accept_cost"]) if node["false_accept_cost"] else None,
        min_agents=node["min_agents"].count() if node["min_agents"] else PointConfig.min_agents,
        min_sessions=node["min_sessions"].count() if node["min_sessions"] else PointConfig.min_sessions,
        protected=node["protected"].texts(),
        polling_tools=node["polling_tools"].texts(),
        volatile_fields=node["volatile_fields"].texts(),
        expect_every=_duration(node["expect_every"]) if node["expect_every"] else None,
    )


def _cost(node: Node) -> float:
    if node.number() <= 0:
        node.fail(
            f"{node.name} must be above zero, such as 5 when a false accept is as bad as five false rejects"
        )
    return node.number()


def _duration(node: Node) -> int:
    try:
        return parse_duration(node.text())
    except (ValueError, OverflowError):
        node.fail(f"{node.name} must be a duration such as 90s, 15m, 6h or 2d")


def _component(node: Node) -> Component:
    node.strict_entries((*COMPONENT_KEYS, *(key for keys in ROLE_KEYS.values() for key in keys)))
    if not node["role"]:
        node.fail(f"{node.name} needs a role: {', '.join(ROLES)}")
    role = node["role"].choice((*ROLES, EXAMINER), "role").replace(EXAMINER, JUDGE)
    for owner, keys in ROLE_KEYS.items():
        for key in keys:
            if node[key] and role != owner:
                node[key].fail(f"{key} belongs to a {owner}, but the role of {node.name} is {role}")
    if node["model"] and node["keys"]:
        node.fail(f"{node.name} has both model and keys; keep one")
    on_failure = node["on_failure"].strict_entries(TRIGGERS)
    return Component(
        name=node.name,
        role=role,
        at=node.at,
        model=node["model"].as_name() if node["model"] else None,
        keys=tuple(key.as_name() for key in node["keys"].items()),
        sees=tuple(name.as_name() for name in node["sees"].items()),
        max_attempts=node["max_attempts"].count() if node["max_attempts"] else None,
        timeout_s=node["timeout_s"].number() if node["timeout_s"] else None,
        under_lease=node["under_lease"].flag() if node["under_lease"] else None,
        on_failure={
            trigger: Name(action.choice(ACTIONS, "action"), action.at)
            for trigger, action in on_failure.items()
        },
        answer=read_answer(node["answer"]) if node["answer"] else None,
        advisory=node["advisory"].flag() if node["advisory"] else False,
    )


def _waiver(node: Node) -> Waiver:
    node.strict_entries(WAIVER_KEYS)
    for key in ("rule", "reason"):
        if not node[key]:
            node.fail(f"a waiver needs a {key}")
    return Waiver(
        rule=node["rule"].choice(RULES, "rule"),
        point=node["point"].text() if node["point"] else None,
        reason=node["reason"].text(),
        until=_expiry(node["until"]) if node["until"] else None,
        components=node["components"].texts(),
        models=node["models"].texts(),
        author=node["author"].text() if node["author"] else None,
        at=node.at,
    )


def _expiry(node: Node) -> int:
    """A date includes the whole of that day, in UTC."""
    problem = "until must be a date such as 2027-03-31, or an RFC 3339 time"
    if not re.match(r"\d{4}-", node.text()):
        node.fail(problem)
    try:
        return parse_time(node.text()) + (DAY - 1 if len(node.text()) == len("2027-03-31") else 0)
    except ValueError:
        node.fail(problem)


def _rule(rule: str, node: Node) -> RuleConfig:
    if node and not node.is_mapping:
        return RuleConfig(node.choice(SEVERITIES, "severity"))
    entries = node.strict_entries(("severity", *RULES[rule].thresholds))
    severity = node["severity"].choice(SEVERITIES, "severity") if node["severity"] else None
    thresholds = {name: value.number() for name, value in entries.items() if name != "severity"}
    for name, value in thresholds.items():
        share = is_share(RULES[rule].thresholds[name])
        if value < 0 or (share and value > 1):
            node[name].fail(f"{name} must be {'a share between 0 and 1' if share else 'zero or more'}")
    return RuleConfig(severity, thresholds)


def is_share(default: float) -> bool:
    return default <= 1
