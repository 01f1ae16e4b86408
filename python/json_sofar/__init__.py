"""Reads the JSON that a language model is writing, while it is being written.

| You have | Use |
|---|---|
| A provider's response, or an SDK's chunks | `Reply`, which ends in a `Report` with the cause of a cut |
| Only the model's text | `Parser`, or `loads` if you have all of it |
| A request that is yet to be sent | `ask`, which follows a cut reply up; `check_request` |
"""

from ._ask import ask, ask_async
from ._core import VERSION as _VERSION
from ._options import Limits, ParserOptions, ReplyOptions
from ._parser import Parser, Rule, loads
from ._records import Cause, Decision, Error, ErrorKind, Event, Finding, Mark, Note, Outcome, Round, Way
from ._reply import Call, CallRule, FollowUp, Reply, ToolTurn, check_request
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
    "FollowUp",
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
    "Round",
    "Rule",
    "Schema",
    "ToolTurn",
    "Way",
    "ask",
    "ask_async",
    "check_request",
    "loads",
]

# Tracebacks and pickles then name the package, not the private file.
Error.__module__ = __name__
