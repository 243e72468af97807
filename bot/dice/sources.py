"""Where faces come from: a secret source, a seed that can be checked later, or a real table."""

import hashlib
import hmac
import random
import re
from functools import lru_cache

from bot.errors import UserError
from bot.text import fold, plural

# No letters that pass for digits, and no vowels to spell words with.
_CODE_LETTERS = (b"23456789bcdfghjkmnpqrstvwxz" * 10)[:256]  # One for each value of a byte.
_CODE_LENGTH = 8


def commitment(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


@lru_cache(maxsize=512)
def _keyed(seed: str) -> hmac.HMAC:
    return hmac.new(seed.encode(), digestmod="sha256")


def fair_face(seed: str, count: int, interaction: int, index: int, sides: int) -> int:
    """The face that anyone can recompute once the seed is revealed. See docs/fairness.md."""
    unbiased = 2**64 - 2**64 % sides
    attempt = 0
    while True:
        mac = _keyed(seed).copy()
        mac.update(f"{count}:{interaction}:{index}:{attempt}".encode())
        number = int.from_bytes(mac.digest()[:8])
        if number < unbiased:
            return number % sides + 1
        attempt += 1


class Randomness:
    """Every unpredictable thing that the bot does. Tests replace it."""

    gives_proofs = True  # False while faces come from a script, which no seed could account for.

    def __init__(self, generator: random.Random | None = None) -> None:
        self._generator = generator or random.SystemRandom()

    def secret_face(self, sides: int) -> int:
        """A fair face. One draw is nearly always enough, where randrange often needs two."""
        while (number := self._generator.getrandbits(32)) >= 2**32 - 2**32 % sides:
            pass
        return number % sides + 1

    def unproven_face(self, sides: int) -> int:
        """A face that the table sees, but that has no proof. Tests keep these alike where hidden faces differ."""
        return self.secret_face(sides)

    def public_face(self, seed: str, count: int, interaction: int, index: int, sides: int) -> int:
        return fair_face(seed, count, interaction, index, sides)

    def seed(self) -> str:
        return self._generator.randbytes(32).hex()

    def identifier(self) -> int:
        """A character's id. A counter would show players how many NPCs there are."""
        return self._generator.getrandbits(62) + 1

    def code(self) -> str:
        """A save's id. It is random because a counter would show where the secret saves are."""
        return self._generator.randbytes(_CODE_LENGTH).translate(_CODE_LETTERS).decode()


class TypedFaces:
    """The faces of real dice, handed out in the order typed."""

    def __init__(self, text: str) -> None:
        self._words = [word for word in re.split(r"[\s,;+]+", fold(text)) if word]
        self._used = 0
        if not self._words or not all(re.fullmatch("[0-9]{1,5}", word) for word in self._words):
            raise UserError("“rolled” takes the faces of your dice, with spaces between: 13 2.")

    @property
    def remaining(self) -> int:
        return len(self._words) - self._used

    def __call__(self, sides: int) -> int:
        if not self.remaining:
            raise UserError(f"“rolled” has {plural(self._used, 'face')}, and this also needs a d{sides}.")
        word = self._words[self._used]
        self._used += 1
        face = 100 if sides == 100 and word in ("00", "000") else int(word)
        if not 1 <= face <= sides:
            raise UserError(f"Face {self._used} of “rolled” is for a d{sides}, which can't show {word}.")
        return face

    def expect_none_left(self, spare: int) -> None:
        if self.remaining > spare:
            faces, dice = plural(len(self._words), "face"), plural(self._used, "die", "dice")
            raise UserError(f"“rolled” has {faces}, but this takes {dice}.")
