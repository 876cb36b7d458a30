"""The words that surround a family's name, grouped by what they say about the model."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Regions, hosts and makers, written in front of the model.
PREFIXES = words("""
    us eu apac global au jp ca in gov uk
    azure bedrock cerebras databricks fireworks fw groq labs models open sagemaker snowflake textgeneration
    coding nous ollama openrouter spot system together vertex vllm
    ai ai21 alibaba allenai amazon anthropic baidu bytedance c4ai cohere coherelabs google ibm meta microsoft
    mistralai moonshotai nvidia openai org perplexity tencent thudm tii tiiuae writer xai xiaomi zai zhipu
""")

# Tuning, file formats and release stages: none makes another model.
PACKAGING = words("""
    instruct instruction chat it base pt hf sft dpo lora paddle
    awq bnb dynamic exl2 ggml gguf gptq imatrix mlx mtp mxfp onnx qat quantized ud unsloth
    beta exp experimental latest preview customtools
""")

# How a host serves the model.
SERVICE = words("""
    basic batch cloud default f flex free highspeed maas online priority specdec spot tee tput ultrafast
    ultraspeed us versatile
""")

# Tiers at some makers (grok-4-fast, gpt-4-turbo), but a host's label after a size.
SPEEDS = words("fast instant turbo")

# Tiers and specialities. A word outside this list is trusted only where the grammar expects a new one.
VARIANTS = words("""
    air airx astra big edge express fable flash flashx haiku heavy large light lightning lite luna maverick
    max medium micro mid mini mythos nano next opus plus premier pro scout small sol sonnet spark super terra
    tiny ultra xl xs xxl core a h r r7b v x
    agent arabic audio code coder codex computer cyber deep distill embed embedding expanse guard guardian
    image live llm mamba math moe multi multimodal native nemo non ocr omni prompt prover python realtime
    reasoner reasoning research reward saba safeguard search speciale terminus text think thinking transcribe
    translate tts use vision vl
""").union(SPEEDS)

# Words that people give to their own deployments and that makers do not give to models.
DEPLOYMENT = words("""
    alias app assistant backup blue bot canary cheap checker classifier copy corp critic custom demo deploy
    deployment dev east eastus endpoint eu europe eval evaluator exam examiner extractor fallback finetune
    finetuned france gateway grader green internal judge legacy local main model my new north old our pool
    primary private prod production proxy ptu qa repairer replica reviewer sandbox secondary service shadow
    shared smart south stable stage staging stg sweden swedencentral team test testing tuned uat uk verifier
    watchdog west westeurope westus worker
""")

# A router picks another model for each request.
ROUTERS = words("auto router firerouter")
