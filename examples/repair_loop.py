"""A generate, judge and repair loop under a watchdog. It is simulated: no model is called.

python examples/repair_loop.py                 # to AUDITOR_URL, with AUDITOR_KEY
python examples/repair_loop.py events.jsonl    # to a file, for `auditor audit`
"""

import sys

from auditor.client import Auditor

REQUIRED = ["greeting", "refund policy", "signature"]
DRAFTS = {"welcome": REQUIRED, "reminder": ["refund policy"], "apology": ["greeting", "signature"]}
# The simulated repairer cannot write a refund policy, so the apology stalls.
FIXABLE = {"greeting", "signature"}

auditor = Auditor(file=sys.argv[1] if len(sys.argv) > 1 else None, env="simulated")

for name, parts in DRAFTS.items():
    with auditor.trace("letters", item=name) as run:
        run.output(component="writer", model="claude-sonnet-4", text=", ".join(parts))
        for repairs in range(4):
            missing = [part for part in REQUIRED if part not in parts]
            run.verdict(not missing, component="examiner", model="gpt-4o", defects=missing)
            if not missing:
                run.end("success")
                break
            action = "renew" if repairs < 3 else "cancel"
            run.watchdog(action, component="supervisor", model="gemini-2.5-pro", trigger="lease")
            if action == "cancel":
                run.end("exhausted")
                break
            parts = parts + [part for part in missing if part in FIXABLE][:1]
            # The examiner's model repairs too, which the audit reports as `shared-model`.
            run.repair(component="surgeon", model="gpt-4o", addressed=missing[:1], text=", ".join(parts))
