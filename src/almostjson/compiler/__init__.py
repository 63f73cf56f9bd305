"""All that uses Lark: composing the modules, and working out each move with Earley."""
