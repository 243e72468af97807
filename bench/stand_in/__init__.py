"""A stand-in for Discord's gateway and REST API, on loopback, for a bot that runs as a real process.

It is instant and has no limits until its `conditions` are changed.
"""

from bench.stand_in.api import TOKEN, Request
from bench.stand_in.conditions import Conditions, Limit
from bench.stand_in.faults import Drop, Fault, Hold
from bench.stand_in.interactions import Answer
from bench.stand_in.messages import Message
from bench.stand_in.service import StandIn, until

__all__ = ["TOKEN", "Answer", "Conditions", "Drop", "Fault", "Hold", "Limit", "Message", "Request", "StandIn", "until"]
