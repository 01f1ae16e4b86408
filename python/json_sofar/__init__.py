"""Reads the JSON that a language model is writing, while it is being written.

| You have | Use |
|---|---|
| A provider's response, or an SDK's chunks | `Reply`, which ends in a `Report` with the cause of a cut |
| Only the model's text | `Parser`, or `loads` if you have all of it |
| A request that is yet to be sent | `check_request` |
"""

from ._core import VERSION as _VERSION
from ._options import Limits, ParserOptions, ReplyOptions
from ._parser import Parser, Rule, loads
from ._records import Cause, Decision, Error, ErrorKind, Event, Finding, Mark, Note, Outcome
from ._reply import Call, CallRule, Reply, check_request
from ._report import Completion, PartReport, Report
from ._schema import Schema

__version__ = _VERSION
__all__ = [
    "Call",
    "CallRule",
    "Cause",
    "Completion",
    "Decision",
    "Error",
    "ErrorKind",
    "Event",
    "Finding",
    "Limits",
    "Mark",
    "Note",
    "Outcome",
    "Parser",
    "ParserOptions",
    "PartReport",
    "Reply",
    "ReplyOptions",
    "Report",
    "Rule",
    "Schema",
    "check_request",
    "loads",
]

# Tracebacks and pickles then name the package, not the private file.
Error.__module__ = __name__
