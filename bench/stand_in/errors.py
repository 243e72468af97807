"""The ways in which Discord refuses a request."""

import math
from enum import IntEnum
from http import HTTPStatus


class Code(IntEnum):
    """Discord's error codes, each with the HTTP status that it comes with."""

    status: int

    def __new__(cls, code: int, status: int) -> "Code":
        member = int.__new__(cls, code)
        member._value_, member.status = code, status
        return member

    UNKNOWN_CHANNEL = 10003, 404
    UNKNOWN_GUILD = 10004, 404
    UNKNOWN_MEMBER = 10007, 404
    UNKNOWN_MESSAGE = 10008, 404
    UNKNOWN_WEBHOOK = 10015, 404
    UNKNOWN_INTERACTION = 10062, 404
    TOO_MANY_COMMAND_CREATES = 30034, 400
    TOO_MANY_EDITS_TO_OLD_MESSAGES = 30046, 429
    OPENING_DMS_TOO_FAST = 40003, 400
    ALREADY_ACKNOWLEDGED = 40060, 400
    MISSING_ACCESS = 50001, 403
    CANNOT_MESSAGE_USER = 50007, 403
    MISSING_PERMISSIONS = 50013, 403
    INVALID_WEBHOOK_TOKEN = 50027, 401
    INVALID_FORM_BODY = 50035, 400
    THREAD_IS_ARCHIVED = 50083, 400
    NO_MUTUAL_GUILDS = 50278, 403


class HttpError(Exception):
    """A refusal that has no code of its own."""

    def __init__(self, status: int) -> None:
        self.status, self.headers = status, {}
        self.body = {"message": f"{status}: {HTTPStatus(status).phrase}", "code": 0}


class DiscordError(HttpError):
    def __init__(self, code: Code) -> None:
        super().__init__(code.status)
        self.body = {"message": code.name.replace("_", " ").capitalize(), "code": code.value}


class RateLimitError(HttpError):
    def __init__(self, retry_after: float, *, is_global: bool = False, code: int = 0) -> None:
        super().__init__(429)
        wait = math.ceil(retry_after * 1000) / 1000
        self.body = {"message": "You are being rate limited.", "code": code, "retry_after": wait, "global": is_global}
        self.headers = {"Retry-After": str(math.ceil(wait)), "X-RateLimit-Scope": "global" if is_global else "user"}
        if is_global:
            self.headers["X-RateLimit-Global"] = "true"
