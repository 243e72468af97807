"""Dice that follow the opening scene's script, and are fair from then on."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bot.dice.sources import Randomness


class ScriptedDice(Randomness):
    def __init__(self) -> None:
        super().__init__()
        self._faces: deque[int] = deque()

    @contextmanager
    def showing(self, faces: Iterable[int]) -> Iterator[None]:
        """The next dice show these faces, and come with no proof."""
        self._faces = deque(faces)
        self.gives_proofs = not self._faces
        yield
        self.gives_proofs = True
        if self._faces:
            raise LookupError(f"No die was thrown for {list(self._faces)}.")

    def secret_face(self, sides: int) -> int:
        return self._faces.popleft() if self._faces else super().secret_face(sides)
