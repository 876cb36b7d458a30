"""Colours that read on light and dark alike. A model family keeps its colour everywhere."""

import zlib

UNKNOWN = "#8b93a3"
SERIES = ("#5468e0", "#d9771e", "#159a8c", "#b455c4", "#c94f6d", "#6f9a1f")
TONES = {"accent": SERIES[0], "good": "#1f9d63", "bad": "#d5484f", "warn": "#d6921a", "plain": UNKNOWN}
# From judges whose errors offset each other, through none, to the same errors.
CORRELATION = ((-1.0, "#2f6fc4"), (0.0, "#f3f1ec"), (0.35, "#f6c38b"), (0.7, "#dd6447"), (1.0, "#8f1d33"))

_FAMILIES = {
    "gpt": "#12a085",
    "claude": "#dd7a3f",
    "gemini": "#4285f4",
    "llama": "#9463e6",
    "mistral": "#d4a514",
    "qwen": "#d4569f",
    "deepseek": "#1fa9cf",
}
_OTHERS = ("#7fa32b", "#b5654f", "#5f6fb8", "#c2556a", "#3f8f5f", "#a1813a", "#9c5fa8", "#3c8a9e")


def family_colour(family: str | None) -> str:
    if not family:
        return UNKNOWN
    return _FAMILIES.get(family) or _OTHERS[zlib.crc32(family.encode()) % len(_OTHERS)]
