"""Made by `python -m almostjson.compiler.tabulate`. Do not edit."""
