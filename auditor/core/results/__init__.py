"""The types of the result document. Its JSON Schema is made from them.

They are TypedDicts, so a result is plain JSON at run time, whether it was computed or read from the store.
A key is NotRequired if it is sometimes left out, or if a result stored by an earlier version lacks it.
msgspec cannot tell two TypedDicts apart in a union, so alternatives share one type.
"""
