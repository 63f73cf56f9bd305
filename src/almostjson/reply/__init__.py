"""The structure of a reply, and which part of it is the answer.

`segmenter` tells prose, reasoning, quotations and fences apart. `scan` lists the candidates, `policy` ranks
them, `choice` takes one and `removals` records the rest. `records` gives every value in place of one.
"""
