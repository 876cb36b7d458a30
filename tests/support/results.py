"""Holds a result against its type."""

import msgspec


def misfits(result, shape):
    """The first value that does not fit, or else every key that has no type."""
    text = msgspec.json.encode(result)
    try:
        typed = msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        return [str(error)]
    return list(_dropped(msgspec.json.decode(text), typed, "$"))


def _dropped(whole, typed, path):
    if isinstance(whole, dict):
        for key, value in whole.items():
            yield from _dropped(value, typed[key], f"{path}.{key}") if key in typed else [f"{path}.{key}"]
    elif isinstance(whole, list):
        for value, kept in zip(whole, typed, strict=True):
            yield from _dropped(value, kept, f"{path}[]")
