"""Files for the command line to work on."""

from pathlib import Path

from tests.support import damage


def plant(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def damaged(rng, count):
    for _ in range(count):
        text = damage.case(rng, "any", rng.sample(damage.UNAMBIGUOUS + damage.INFERRED, rng.randint(1, 3)))[
            "input"
        ]
        at = rng.randrange(len(text))
        noise = rng.choice(damage.PIECES).replace("\ud800", "").replace("\0", "")
        yield rng.choice([text, text + "\n", text[:at], text[:at] + noise + text[at:]]).lstrip("\ufeff")
