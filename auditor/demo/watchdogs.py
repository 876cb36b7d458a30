"""Two supervised agents: one whose watchdog renews loops and fails unsafely, and one that is healthy."""

from functools import partial

from auditor.demo.script import Script

RUNS = 140
TOPICS = ("refund policy", "supplier risk", "tariff changes", "battery recalls", "data retention")


def _read(script: Script, model: str, topic: str, page: int) -> None:
    result = {"passages": script.random.randint(2, 9), "next_page": page + 1}
    script.emit(
        "tool",
        component="agent",
        model=model,
        tool="search",
        args={"query": topic, "page": page},
        result=result,
    )


def _research(script: Script, stuck: bool) -> None:
    model, topic = "claude-sonnet-4-5", script.random.choice(TOPICS)
    watch = partial(script.emit, "watchdog", component="supervisor", model="gpt-4o-mini", under_lease=True)
    for page in range(1, 2 if stuck else 5):
        _read(script, model, topic, page)
    for _ in range(3 * stuck):
        args = {"url": f"https://example.com/{topic.replace(' ', '-')}"}
        script.emit("tool", component="agent", model=model, tool="fetch", args=args, result="403 Forbidden")
    if script.chance(0.06):
        watch(action="cancel", trigger="lease", error="timed out after 15 s")
    elif script.chance(0.5 if stuck else 0.95):
        watch(action="renew", trigger="lease", text="The agent is still making calls.")
        if stuck:
            watch(action="escalate", trigger="budget", text="The budget is spent and there is no answer.")
        else:
            _read(script, model, topic, 5)
            script.emit("end", outcome="success")
            return
    else:
        watch(action="cancel", trigger="lease", text="The run seems to make no progress.")
    script.emit("end", outcome="failure")


def _export(script: Script, stuck: bool) -> None:
    model = "gemini-2.5-pro"
    watch = partial(
        script.emit,
        "watchdog",
        component="supervisor",
        model="claude-haiku-4-5",
        trigger="lease",
        under_lease=False,
    )
    for poll in range(1, 5):
        result = {"rows_done": 0 if stuck else 2500 * poll}
        script.emit(
            "tool", component="agent", model=model, tool="job_status", args={"job": "export"}, result=result
        )
    if script.chance(0.02):
        watch(action="renew", error="rate limited")
    if stuck:
        watch(action="cancel", text="No row was written during the whole lease.")
    else:
        watch(action="renew", text="The row count is rising.")
    script.emit("end", outcome="failure" if stuck else "success")


def simulate_watchdogs(script: Script) -> None:
    for point, run in ("research-agent", _research), ("data-export", _export):
        for number in range(RUNS):
            script.begin(point, f"{point}-{number + 1:03}", number / RUNS)
            run(script, stuck := script.chance(0.4))
            if script.chance(0.85):
                script.emit("label", truth="stuck" if stuck else "healthy", by="simulator", sampling="random")
