"""Seeded slips in a sound text, for the property that a reader gives a result or its own error."""

import os
import random
import re

_WORD = re.compile(r"[\w.+-]+|\s+|.")
_SIGNS = ("", "[]", "{}", "*a", "&a ", *' \n\t-,:#"[]{}()~é')
_NUMBERS = ("0", "-1", "0.001", "1,5", "99999", "1e308", "-1e308", "1e999", "9" * 400, "nan", "inf")
_SLIPS = (*_SIGNS, *_NUMBERS, "null", "true", "x")
_EFFORT = int(os.environ.get("SLIPS_EFFORT", "1"))  # for a longer search than the suite has time for


def with_slips(text, count):
    """Each of the texts has one or two words changed, lost or doubled, or is cut off."""
    rng, words = random.Random(text), _WORD.findall(text)
    places = [index for index, word in enumerate(words) if word != " "]
    for _ in range(count * _EFFORT):
        changed = list(words)
        for at in rng.sample(places, rng.randint(1, 2)):
            changed[at] = rng.choice([*_SLIPS, *rng.choices(words, k=8), 2 * words[at]])
        yield "".join(changed[: rng.choice(places)] if rng.random() < 0.05 else changed)
