"""Which part of the text is the answer. The grammar says what a part means, and how JSON is spelled.

`shortcuts` answers the ordinary reply. For the rest, `survey` lists the candidates, `choice` takes one,
`left_out` weighs what remains, and `removals` records it. `records` gives every value in place of one.
"""
