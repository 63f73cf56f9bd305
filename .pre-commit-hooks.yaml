- id: almostjson-check
  name: almostjson check
  description: List where JSON files are not strict JSON.
  entry: almostjson check
  language: python
  types: [json]
- id: almostjson-fix
  name: almostjson fix
  description: Apply the safe repairs to JSON files. Comments stay, and a file with other text is refused.
  entry: almostjson fix --in-place --keep-text
  language: python
  types: [json]
