"""A LangGraph loop that is traced with Langfuse's SDK, and knows nothing of the auditor.

It is simulated: the model is a script on loopback, so no provider is called.

export LANGFUSE_BASE_URL=http://127.0.0.1:8000 LANGFUSE_PUBLIC_KEY=any LANGFUSE_SECRET_KEY=YOUR_KEY
python examples/langgraph_langfuse.py
"""

import json
import os
import sys
from typing import TypedDict

from langchain_openai import ChatOpenAI
from langfuse import get_client
from langfuse.langchain import CallbackHandler
from langgraph.graph import END, START, StateGraph
from scripted_model import serve

# Without a base URL, the SDK would send to Langfuse's own service.
if not (os.environ.get("LANGFUSE_BASE_URL") and os.environ.get("LANGFUSE_SECRET_KEY")):
    sys.exit("Set LANGFUSE_BASE_URL, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, as the Connect page shows.")
os.environ.setdefault("OTEL_SERVICE_NAME", "simulated-listings")
os.environ["LANGSMITH_TRACING_V2"] = "false"

LISTINGS, MAX_CHECKS = 60, 4

langfuse, provider = get_client(), serve()
small, large = (
    ChatOpenAI(model=name, base_url=provider, api_key="none") for name in ("gpt-4o-mini", "gpt-4o")
)


class Listing(TypedDict, total=False):
    flat: int
    text: str
    approved: bool
    problems: list[str]
    checks: int


def draft(listing: Listing) -> Listing:
    return {"text": small.invoke(f"Write a listing for flat {listing['flat']}.").text, "checks": 0}


def proofread(listing: Listing) -> Listing:
    answer = json.loads(large.invoke(f"Check this listing, and answer in JSON.\n{listing['text']}").text)
    langfuse.score_current_span(name="approved", value=answer["approved"], data_type="BOOLEAN")
    return {**answer, "checks": listing["checks"] + 1}


def rework(listing: Listing) -> Listing:
    # The model that finds the problems also mends them, which the audit reports as `shared-model`.
    return {"text": large.invoke(f"Mend this: {listing['problems'][0]}.\n{listing['text']}").text}


def after_check(listing: Listing) -> str:
    return END if listing["approved"] or listing["checks"] == MAX_CHECKS else "rework"


graph = StateGraph(Listing).add_node(draft).add_node(proofread).add_node(rework)
graph.add_edge(START, "draft").add_edge("draft", "proofread").add_edge("rework", "proofread")
application = graph.add_conditional_edges("proofread", after_check).compile(name="write-listing")

if not langfuse.auth_check():
    sys.exit("Langfuse's SDK could not sign in.")
results = [application.invoke({"flat": flat}, {"callbacks": [CallbackHandler()]}) for flat in range(LISTINGS)]
langfuse.flush()
approved, checks = (sum(result[key] for result in results) for key in ("approved", "checks"))
print(f"Simulated {LISTINGS} listings: {checks} checks, {approved} approved.")
