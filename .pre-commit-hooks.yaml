# pre-commit has no type for JSONC, so the files are named: those that it calls JSON, and .jsonc and .json5.
- id: almostjson-check
  name: almostjson check
  description: List where JSON, JSONC and JSON5 files depart from their dialect.
  entry: almostjson check
  language: python
  files: &json '(?i)(\.((e|geo)?json|json(c|5|ld)|ipynb|piskel|xctestplan|mention-bot|(babel|bower|csslint|jshint)rc)|Pipfile\.lock)$'
- id: almostjson-fix
  name: almostjson fix
  description: Apply the safe repairs to JSON, JSONC and JSON5 files. What a person wrote stays.
  entry: almostjson fix --in-place
  language: python
  files: *json
