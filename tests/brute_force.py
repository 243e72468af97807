from fractions import Fraction


class _Fork(Exception):
    pass


def every_way(play):
    """Call `play(die)` with every sequence of faces that it could draw, giving each result and its chance."""
    paths = [((), Fraction(1))]
    while paths:
        path, chance = paths.pop()
        faces = iter(path)

        def die(sides, faces=faces):
            if (face := next(faces, None)) is None:
                raise _Fork(sides)
            return face

        try:
            yield play(die), chance
        except _Fork as fork:
            (sides,) = fork.args
            paths += [((*path, face), chance / sides) for face in range(1, sides + 1)]
