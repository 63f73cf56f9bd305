"""Reading non-strict text with the grammar. Only this package imports Lark."""
