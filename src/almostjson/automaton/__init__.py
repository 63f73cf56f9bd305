"""A composed grammar as states and moves. Needs no Lark."""
