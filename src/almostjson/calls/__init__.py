"""Tool calls, in each model family's format.

`scan` finds them in a reply, `runs` follows one frame, `policy` judges it, and `assembly` makes the call.
"""
