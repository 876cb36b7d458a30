from datetime import UTC, datetime

import numpy as np
import pytest
from genai_prices import Usage, calc_price

from auditor.core.cost.prices import list_cost
from auditor.core.cost.words import dollars

TIMES = [datetime(2025, month, 9, hour, 40, tzinfo=UTC) for month in (1, 7) for hour in (3, 16, 20)]


def priced(model, inputs=1000, outputs=100, times=TIMES[:1]):
    micros = np.array([int(time.timestamp() * 1e6) for time in times])
    ones = np.ones(len(times))
    return list_cost(model, inputs * ones, outputs * ones, ones, micros).tolist()


@pytest.mark.parametrize("inputs", [1000, 200_000, 300_000])
@pytest.mark.parametrize("model", ["gpt-4o", "o3", "claude-sonnet-4-5", "gemini-2.5-pro", "deepseek-chat"])
def test_columns_are_priced_as_the_library_prices_each_call(model, inputs):
    usage = Usage(input_tokens=inputs, output_tokens=100)
    expected = [float(calc_price(usage, model, genai_request_timestamp=time).total_price) for time in TIMES]
    assert priced(model, inputs, times=TIMES) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["openai/gpt-4o", "openai:chat:gpt-4o", "GPT-4o-2024-08-06", "azure/gpt-4o"])
def test_a_host_may_come_before_the_name(name):
    assert priced(name) == pytest.approx(priced("gpt-4o"))


@pytest.mark.parametrize(
    "name",
    [
        "us.anthropic.claude-3-5-sonnet-20240620-v1:0",
        "bedrock/us.anthropic.claude-3-5-sonnet-20240620-v1:0",
        "anthropic:messages:claude-haiku-4-5",
        "openai:chat:gemini-2.5-flash",
        "vertex_ai/gemini-2.5-flash",
        "groq/llama-3.3-70b-versatile",
    ],
)
def test_the_names_that_tools_write_have_a_price(name):
    assert priced(name)[0] > 0


@pytest.mark.parametrize("name", ["house-model", "ollama/mistral-large", "deepseek-r1:7b", "/", ":"])
def test_an_unlisted_model_or_host_has_no_price(name):
    assert np.isnan(priced(name)[0])


@pytest.mark.parametrize(
    ("usd", "text"),
    [(0, "$0.00"), (0.000153, "$0.00015"), (0.042, "$0.042"), (3.456, "$3.46"), (12345.6, "$12,346")],
)
def test_no_sum_reads_as_nothing(usd, text):
    assert dollars(usd) == text
