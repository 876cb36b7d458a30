"""The families, and how each one's names depart from the common grammar."""

from dataclasses import dataclass

from auditor.core.identity.vocabulary import SPEEDS, VARIANTS, words


@dataclass(frozen=True)
class Family:
    name: str
    # Other words that start a line of this family.
    lines: str = ""
    # What pins a name to one model: "version", "size" (a size or a tier), "either" or "nothing".
    needs: str = "either"
    # The major version from which a word that we have never seen may be a new tier.
    open_from: int = 2
    # The name is an everyday word, so alone it does not prove the family.
    everyday: bool = False
    # The words that its maker uses. The hosted families, which people name deployments after, use few.
    variants: frozenset[str] = VARIANTS
    # Exceptions to which words tell one model from another.
    keeps: frozenset[str] = frozenset()
    ignores: frozenset[str] = frozenset()


_EFFORTS = words("minimal low medium high xhigh")
_THINKING = words("think thinking")
_GPT = words("""
    astra audio codex cyber deep image instant luna max mini nano pro realtime research search sol spark terra
    transcribe tts turbo vision
""")
_CLAUDE = words("fable haiku instant mythos opus sonnet")
_GEMINI = words(
    "audio computer cyber flash image lite live nano native omni pro thinking tts ultra use vision"
)
_GROK = words("agent code fast heavy image mini multi non reasoning vision")
_STRALS = "codestral devstral leanstral magistral mathstral ministral mixtral pixtral voxtral"

_FAMILIES = (
    Family("gpt", "chatgpt", "version", 6, variants=_GPT, keeps=words("chat instruct 32k"), ignores=_EFFORTS),
    Family("gpt-oss", needs="size", open_from=2, ignores=_EFFORTS),
    Family("gpt-neo", "gpt-neox gpt-j", "size"),
    Family("claude", "", "version", 5, variants=_CLAUDE, ignores=_THINKING | _EFFORTS | {"fast"}),
    Family("gemini", "", "version", 4, variants=_GEMINI, ignores=words("low high")),
    Family("gemma", "codegemma medgemma paligemma shieldgemma", "size", 5),
    Family("palm", needs="version", open_from=3, everyday=True),
    Family("llama", "codellama", "size", 5),
    Family("qwen", "codeqwen qwq qvq", "size", 4),
    Family("deepseek", open_from=5, ignores=SPEEDS),
    Family("mistral", _STRALS, open_from=5),
    Family("nova", needs="size", open_from=3, everyday=True),
    Family("titan", needs="size", open_from=3, everyday=True),
    Family("command", needs="size", open_from=2, everyday=True),
    Family("phi", open_from=5, everyday=True),
    Family("grok", "", "version", 5, variants=_GROK),
    Family("kimi", open_from=4, ignores=SPEEDS),
    Family("glm", "chatglm", open_from=6, ignores=words("fast")),
    Family("minimax", open_from=4, ignores=SPEEDS | {"lightning"}),
    Family("jamba", open_from=2),
    Family("granite", needs="size", open_from=5, everyday=True),
    Family("falcon", needs="size", open_from=4, everyday=True),
    Family("yi", needs="size", open_from=2, everyday=True),
    Family("ernie", open_from=6, everyday=True),
    Family("sonar", needs="nothing", open_from=2, everyday=True),
    Family("nemotron", needs="size", open_from=4),
    Family("olmo", "olmoe molmo", "size", 4),
    Family("dbrx", needs="nothing", open_from=2),
    Family("jurassic", "j2", "size", 3),
    Family("hunyuan", "hy", open_from=5),
    Family("seed", "doubao", open_from=3, everyday=True),
    *(
        Family(name, needs="size", open_from=4)
        for name in words("apertus baichuan exaone internlm internvl jais lfm smollm starcoder vicuna")
    ),
    *(Family(name, open_from=4) for name in words("gigachat longcat mimo minicpm palmyra reka")),
    *(
        Family(name, open_from=4, everyday=True)
        for name in words("aya hermes ling mai mercury muse solar step zephyr")
    ),
)

BY_LINE = {line: family for family in _FAMILIES for line in (family.name, *family.lines.split())}
