"""One verifier that checks each patch eight times, and never sees one kind of fault."""

from auditor.demo.script import Script

CHECKS = 8
SOUND = ("adds a missing index", "closes the file after reading", "corrects a typo in a message")
FAULTY = ("skips the last row of each page", "divides by a count that can be zero", "logs the password")
UNSEEN = "lets two requests spend the same balance"


def simulate_gates(script: Script, patches: int = 340) -> None:
    for patch in range(patches):
        script.begin("patch-review", f"patch-{patch + 1:04}", patch / patches)
        good = script.chance(0.2)
        if good:
            change, pass_rate = script.random.choice(SOUND), 0.97
        elif script.chance(0.15):
            change, pass_rate = UNSEEN, 1.0
        else:
            change, pass_rate = script.random.choice(FAULTY), script.random.betavariate(1, 2.5)
        script.emit("output", component="coder", model="qwen3-32b", text=f"Simulated patch that {change}.")
        for _ in range(CHECKS):
            script.verdict("verifier", "gpt-4o", script.chance(pass_rate), input_hash=f"sim-patch-{patch}")
        script.label(good, share=0.9)
