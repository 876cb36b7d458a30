"""Byzantine Auditor: audits the places where a language model decides."""

__version__ = "0.1.0"
