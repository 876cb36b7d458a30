"""A shared memory that promotes a fact after two sightings, without asking whose they are."""

from auditor.demo.script import Script

EXTRACTORS = {
    "sales-notes": "gpt-4o-mini-2024-07-18",
    "support-notes": "openai/gpt-4o-mini",
    "billing-notes": "mistral-small-2503",
}
SUBJECTS = ("billing-contact", "renewal-date", "time-zone", "seat-count", "data-region")


def simulate_memory(script: Script, facts: int = 40) -> None:
    for number in range(1, facts + 1):
        script.begin("shared-memory", f"fact-{number:04}", number / facts)
        agents = script.random.sample(list(EXTRACTORS), script.random.choice((2, 2, 3)))
        sessions = [f"chat-{number}-{place}" for place in range(len(agents))]
        if number % 13 == 0:
            agents = agents[:1] * len(agents)
        elif number % 17 == 0:
            sessions = sessions[:1] * len(sessions)
        subject = script.random.choice(SUBJECTS)
        script.emit(
            "promotion",
            component="promoter",
            model="none",
            item=f"account-{100 + number}/{subject}",
            text=f"Simulated fact about an account's {subject.replace('-', ' ')}.",
            evidence=[
                {"agent": agent, "session": session, "model": EXTRACTORS[agent]}
                for agent, session in zip(agents, sessions, strict=True)
            ],
        )
