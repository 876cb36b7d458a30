"""One run of each of several simulated applications. Each counts what its own control flow did."""

from tests.readers.otlp.simulated import CLAUDE, GPT


def tally(app, passed, check, *, last=2):
    app.truth.update(passed=passed, failed=not passed, loops=not (passed or check))
    app.truth["converged"] += passed and check > 0
    return passed or check == last


def tool(app, name):
    return app.span(name, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name})


def one_after_another(app):
    for writer, judge in ("ab", "cd"):
        for check in range(3):
            passed = app.dice.random() < 0.5
            app.call(judge, app.call(writer, f"Write {writer}", app.prose()), {judge: passed})
            if tally(app, passed, check):
                break


def one_judge_for_two_loops(app):
    for writer in "ac":
        task = app.prose()
        for check in range(3):
            passed = app.dice.random() < 0.5
            app.call("b", app.call(writer, f"Write {task}", app.prose()), {"k": passed})
            if tally(app, passed, check):
                break


def cascade(app):
    for check in range(3):
        draft = app.call("a", "Write", app.prose())
        passed = app.dice.random() < 0.7
        app.call("b", draft, {"k": passed}, CLAUDE)
        if passed:
            app.truth["passed"] += 1
            passed = app.dice.random() < 0.6
            app.call("c", draft, {"m": passed})
        if tally(app, passed, check):
            return


def two_of_three(app, judges="bcd"):
    for check in range(3):
        draft, is_good = app.call("a", "Write", app.prose()), app.dice.random() < 0.5
        votes = [is_good == (app.dice.random() < 0.85) for _ in "bcd"]
        for name, vote in zip(judges, votes, strict=True):
            app.call(name, draft, {"k": vote})
        app.truth.update(passed=sum(votes), failed=3 - sum(votes))
        app.truth["loops"] += sum(votes) < 2 and not check
        if sum(votes) >= 2:
            app.truth["converged"] += check > 0
            return


def three_votes_of_one_judge(app):
    two_of_three(app, "bbb")


def any_document(app, enough=any):
    for check in range(3):
        app.call("search", "Write a query", app.prose())
        votes = [app.dice.random() < (0.3 if enough is any else 0.8) for _ in range(3)]
        with app.step("grade_documents"):
            for vote in votes:
                app.call(None, app.prose(), {"relevant": vote})
        app.truth.update(passed=sum(votes), failed=3 - sum(votes), loops=not (enough(votes) or check))
        if enough(votes):
            app.truth["converged"] += check > 0
            return


def every_document(app):
    any_document(app, all)


def streamed(app):
    """A stream's span may be closed only after the next call has begun."""
    first = len(app.spans)
    app.loop(lambda ok, _: {"k": ok})
    for span in app.spans[first:]:
        span.end += 30_000 * (span.name == "openai.chat")


def writer_with_tools(app):
    for check in range(3):
        while app.dice.random() < 0.5:
            app.call("a", "Write", ("look", {"for": app.prose(2)}))
            with tool(app, "look"):
                pass
        passed = app.dice.random() < 0.5
        app.call("b", app.call("a", "Write", app.prose()), {"k": passed})
        if tally(app, passed, check):
            return


def judge_with_tools(app):
    for check in range(3):
        draft, passed = app.call("a", "Write", app.prose()), app.dice.random() < 0.5
        while app.dice.random() < 0.5:
            app.call("b", draft, ("look", {"for": app.prose(2)}))
            with tool(app, "look"):
                pass
        app.call("b", draft, {"k": passed})
        if tally(app, passed, check):
            return


def judge_as_a_tool(app):
    for check in range(3):
        draft, passed = app.prose(), app.dice.random() < 0.5
        app.call("a", "Write", ("ask", {"draft": draft}))
        with tool(app, "ask"):
            app.call("b", draft, {"approved": passed})
        if tally(app, passed, check):
            break
    app.call("a", "Write", draft)


def validator_that_raises(app):
    for check in range(3):
        app.call("a", "Write", app.prose())
        passed = app.dice.random() < 0.5
        with app.step("t", {"rows": app.dice.randint(1, 50)} if passed else None) as span:
            span.error = None if passed else "ValueError: no such table"
        if tally(app, passed, check):
            return


def ones_and_zeros(app):
    app.loop(lambda ok, _: {"bestanden": int(ok)})


def bare_digit(app):
    app.loop(lambda ok, _: str(int(not ok)))


def spanish(app):
    app.loop(lambda ok, _: {"motivo": app.prose(), "veredicto": "aprobado" if ok else "no aprobado"})


def changed_budget(app):
    app.loop(lambda ok, _: {"k": ok}, checks=2 if len(app.spans) > 250 else 5)


def simulated_user(app):
    while True:
        is_over = app.dice.random() < 0.35
        said = app.call("customer", app.prose(), {"message": app.prose(), "done": is_over})
        if is_over:
            return
        app.call("a", said, app.prose())


def simulated_user_who_answers(app):
    said = "Hello"
    for _ in range(6):
        is_over = app.dice.random() < 0.35
        said = app.call(
            "user_simulator", app.call("a", said, app.prose()), app.prose() + " ###STOP###" * is_over
        )
        if is_over:
            return


def handoffs(app):
    while True:
        desk = app.dice.choice(["billing", "returns"])
        app.call("triage", "Help", (f"transfer_to_{desk}", {}))
        if app.dice.random() < 0.6:
            app.call(desk, "Help", app.prose())
            return
        app.call(desk, "Help", ("transfer_to_triage", {}))


def plan_and_execute(app):
    app.call("p", "Plan", {"steps": [app.prose(4), app.prose(4)]})
    for left in reversed(range(app.dice.randint(1, 4))):
        done = app.call("e", app.prose(), app.prose())
        app.call("r", done, {"steps": [app.prose(4) for _ in range(left)]})


def pages(app):
    while True:
        more = app.dice.random() < 0.6
        app.call("x", app.call("s", app.prose(), app.prose()), {"names": [app.prose(2)], "has_more": more})
        if not more:
            return


def unnamed(app, judge=GPT, name=None):
    for check in range(3):
        passed = app.dice.random() < 0.5
        app.call(name, app.call(name, "Write", app.prose()), {"approved": passed}, judge)
        if tally(app, passed, check):
            return
