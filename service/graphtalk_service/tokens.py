"""Random ids that must differ but need not be secret. `secrets` would make a system call for each."""

import random

_random = random.Random()


def new_token() -> str:
    return f"{_random.getrandbits(64):016x}"
