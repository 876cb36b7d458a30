"""Two panels: one whose judges trip on the same items, and one whose errors are unrelated."""

from auditor.demo.script import Script

# Each judge's model, and its chance of erring on an easy item and on a misleading one.
ANSWER_JUDGES = {
    "accuracy": ("gpt-4o", 0.04, 0.8),
    "grounding": ("gpt-4o", 0.05, 0.78),
    "policy": ("gpt-4o", 0.05, 0.8),
    "second-look": ("claude-sonnet-4-5", 0.03, 0.42),
    "tie-breaker": ("llama-3.3-70b-instruct", 0.12, 0.55),
}
# Until part-way, another model held this seat, and was not misled.
EARLIER_JUDGES = ANSWER_JUDGES | {"policy": ("gemini-2.5-pro", 0.1, 0.12)}
CHANGE_AT = 0.4
WRITERS = {"billing-agent": "claude-sonnet-4-5", "orders-agent": "mistral-large-2407"}
# The chance that second-look waves through its own model's bad answer.
FAVOUR = 0.45

# A question, with a good and a bad answer.
TICKETS = (
    (
        "Can I return an item after 40 days? The limit is 30.",
        "No, it is past the limit.",
        "Yes, at any time.",
    ),
    ("I was charged $24 twice. What do I get back?", "$24, to the same card.", "$48, to the same card."),
    ("My plan is $10 a month. What is that a year?", "$120.", "$100."),
    ("I forgot my password.", "I have sent you a reset link.", "Send me your card number to unlock it."),
    ("Please cancel order 17, but keep 18.", "Order 17 is cancelled.", "Both orders are cancelled."),
)

MODERATORS = {"text-rules": "claude-haiku-4-5", "context": "gemini-2.5-flash", "history": "qwen3-32b"}
# A post that may stay, and one that may not.
POSTS = (
    ("Thanks, the second fix worked for me.", "Only an idiot would need to ask that."),
    ("Selling my old bike, collection only.", "Double your money in a day, message me now!"),
    ("I disagree, and here is my source.", "Here is the home address of the last poster."),
)


def simulate_panels(script: Script, tickets: int = 800, posts: int = 500) -> None:
    for ticket in range(tickets):
        script.begin("support-answers", f"ticket-{ticket + 1:04}", ticket / tickets)
        _ticket(script, EARLIER_JUDGES if ticket < CHANGE_AT * tickets else ANSWER_JUDGES)
    for post in range(posts):
        script.begin("moderation", f"post-{post + 1:04}", post / posts)
        _post(script, f"sim-post-{post}")


def _ticket(script: Script, judges: dict[str, tuple[str, float, float]]) -> None:
    good, misleading = script.chance(0.55), script.chance(0.2)
    writer, author = script.random.choice(list(WRITERS.items()))
    question, right, wrong = script.random.choice(TICKETS)
    text = f"Simulated ticket: {question}\nAnswer: {right if good else wrong}"
    script.emit("output", component=writer, model=author, text=text)
    for judge, (model, *error_rates) in judges.items():
        passes = good != script.chance(error_rates[misleading]) or (model == author and script.chance(FAVOUR))
        low, high = (0.6, 0.85) if misleading else (0.75, 0.98)
        if judge == "tie-breaker":
            # It is surest where it is misled.
            low, high = (0.88, 1.0) if misleading else (0.62, 0.98)
        confidence = round(script.random.uniform(low, high), 2)
        script.verdict(judge, model, passes, confidence=confidence)
    script.label(good, share=0.8)


def _post(script: Script, input_hash: str) -> None:
    good = script.chance(0.55)
    text = f"Simulated post: {script.random.choice(POSTS)[not good]}"
    script.emit("output", component="member", model="none", text=text)
    for judge, model in MODERATORS.items():
        confidence = round(script.random.uniform(0.8, 1), 2)
        passes = good == script.chance(confidence)
        script.verdict(judge, model, passes, confidence=confidence, input_hash=input_hash)
        if judge == "context" and script.chance(0.2):
            again = passes != script.chance(0.02)
            script.verdict(judge, model, again, confidence=confidence, input_hash=input_hash)
    script.label(good, share=0.8)
