"""The grammar modules, and a composed grammar as states and moves. Needs no Lark."""
