"""`json.dumps` for values that came from JSON."""

from __future__ import annotations

import json
import re
from typing import Any

from almostjson.text.strict import OPEN_STRING


def dumps(value: Any, **keywords: Any) -> str:
    """1e999 is valid JSON, but Python reads it as a float that it writes as Infinity, which is not."""
    text = json.dumps(value, **keywords)
    if "Infinity" not in text:
        return text
    return re.sub(rf'(?P<string>{OPEN_STRING}")|Infinity', lambda found: found["string"] or "1e999", text)
