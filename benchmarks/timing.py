"""How every benchmark measures: CPU time, in turns, and the growth of that time with the input."""

import time
import tracemalloc

TIMES, MOST_GROWTH = 8, 12  # so many times the input may cost so many times the CPU


def seconds(function, *arguments, repeats=1):
    """For one call."""
    start = time.process_time()
    for _ in range(repeats):
        function(*arguments)
    return (time.process_time() - start) / repeats


def least(*measures, rounds):
    """Of what each gives. They take turns, so that a slow moment hits all alike."""
    turns = [[measure() for measure in measures] for _ in range(rounds)]
    return [min(each) for each in zip(*turns, strict=True)]


def least_seconds(*functions, rounds, repeats=1):
    return least(*(lambda each=each: seconds(each, repeats=repeats) for each in functions), rounds=rounds)


def growth(function, short, long, rounds=3):
    """The seconds for the long input, and those over the short one's.

    The short one is repeated to take about as long, or it alone would fit in a quiet moment.
    """
    before, after = least(
        lambda: seconds(function, short, repeats=TIMES), lambda: seconds(function, long), rounds=rounds
    )
    return after, after / before


def peak_bytes(function, *arguments):
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
