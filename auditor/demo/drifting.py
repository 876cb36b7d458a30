"""A lone judge that starts to wave bad summaries through when its prompt is shortened."""

from auditor.demo.script import Script

CHANGE_AT = 0.72
# Each prompt's chance of passing a bad summary.
FALSE_ACCEPTS = {"v3": 0.06, "v4": 0.58}
# What was said, with a good and a bad summary.
CALLS = (
    ("We can deliver on Friday, not before.", "Delivery is on Friday.", "Delivery is before Friday."),
    ("I might renew if the price holds.", "Renewal depends on the price.", "The customer will renew."),
    ("Send the invoice to Ana, not to me.", "Ana gets the invoice.", "The caller gets the invoice."),
)


def simulate_drifting(script: Script, calls: int = 440) -> None:
    for call in range(calls):
        script.begin("call-summaries", f"call-{call + 1:04}", call / calls)
        good, prompt = script.chance(0.62), "v3" if call < CHANGE_AT * calls else "v4"
        said, right, wrong = script.random.choice(CALLS)
        text = f"Simulated call: {said}\nSummary: {right if good else wrong}"
        script.emit("output", component="summariser", model="mistral-large-2407", text=text)
        passes = script.chance(0.95 if good else FALSE_ACCEPTS[prompt])
        script.verdict("fact-check", "gemini-2.5-flash", passes, prompt_version=prompt)
        script.label(good, share=0.85)
