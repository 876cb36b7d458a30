"""Three experiments: one whose change never reached the prompt, its sound rerun, and one within noise."""

from auditor.demo.script import Script

POINT = "prompt-lab"
CASES = 120


def simulate_experiments(script: Script) -> None:
    _experiment(script, "memory-v1", 0.2, gain=0, reaches_prompt=False)
    _experiment(script, "memory-v2", 0.5, gain=0.22)
    _experiment(script, "shorter-rules", 0.8, gain=0)


def _experiment(script: Script, name: str, progress: float, gain: float, reaches_prompt: bool = True) -> None:
    script.begin(POINT, f"{name}-canary", progress)
    for arm, expected in (("control", False), ("changed", True)) if reaches_prompt else ():
        script.emit("canary", experiment=name, arm=arm, expected=expected, found=expected)
    for case in range(CASES):
        ease = script.random.choice((0.1, 0.5, 0.9))
        # Some cases run twice in the control arm, which measures the noise.
        for run, arm in enumerate(("control", "changed", "control")[: 3 if case < CASES // 3 else 2]):
            is_changed = arm == "changed" and reaches_prompt
            script.begin(POINT, f"{name}-{case + 1:03}-{run + 1}", progress + case / 5000)
            fields = {
                "experiment": name,
                "arm": arm,
                "case": case,
                "prompt_hash": f"{name}-{case}-{is_changed:d}",
            }
            script.emit("output", component="assistant", model="claude-sonnet-4-5", **fields)
            script.verdict("tests", "none", script.chance(ease + gain * is_changed))
