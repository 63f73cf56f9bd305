"""What the grammar modules' directives say. Needs no Lark."""
