"""Known calls, and how each family of models writes them."""

import json
import random
from pathlib import Path
from typing import NamedTuple


class Known(NamedTuple):
    name: str
    arguments: dict


def as_json(value):
    return json.dumps(value, ensure_ascii=False)


def as_raw(value):
    return value if isinstance(value, str) else as_json(value)


def record(call, key="arguments"):
    return {"name": call.name, key: call.arguments}


def each(template, joint="", around="{}", body=lambda call: as_json(call.arguments)):
    """A writer that fills the template for each call."""
    return lambda calls: around.format(
        joint.join(template.format(name=call.name, body=body(call), at=at) for at, call in enumerate(calls))
    )


def tags(template, joint="\n"):
    return lambda call: "".join(
        template.format(key=key, value=as_raw(value), is_string=as_json(isinstance(value, str))) + joint
        for key, value in call.arguments.items()
    )


def python(call, spell=repr):
    return f"{call.name}({', '.join(f'{key}={spell(value)}' for key, value in call.arguments.items())})"


def gemma(value, quote):
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{gemma(item, quote)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(gemma(item, quote) for item in value) + "]"
    return quote + value + quote if isinstance(value, str) else as_json(value)


def openai(calls):
    functions = [{"name": call.name, "arguments": as_json(call.arguments)} for call in calls]
    entries = [{"id": f"c{at}", "type": "function", "function": each} for at, each in enumerate(functions)]
    return as_json({"tool_calls": entries})


DEEPSEEK = "<｜tool▁calls▁begin｜>{}<｜tool▁calls▁end｜>"
FORMATS = {
    "JSON": each("{body}", "\n", body=lambda call: as_json(record(call))),
    "JSON list": lambda calls: as_json([record(call, "parameters") for call in calls]),
    "JSON, flat": lambda calls: as_json([{"function_name": call.name, **call.arguments} for call in calls]),
    "JSON, by name": lambda calls: as_json([{call.name: call.arguments} for call in calls]),
    "OpenAI": openai,
    "Hermes": each("<tool_call>\n{body}\n</tool_call>", "\n", body=lambda call: as_json(record(call))),
    "Mistral list": lambda calls: "[TOOL_CALLS] " + as_json([record(call) for call in calls]),
    "Mistral": each("[TOOL_CALLS]{name}[ARGS]{body}"),
    "Llama JSON": each("{body}", "; ", "<|python_tag|>{}", lambda call: as_json(record(call, "parameters"))),
    "Llama function": each("<function={name}>{body}</function>"),
    "pythonic": each("{body}", ", ", "[{}]", python),
    "pythonic, tokens": each(
        "{body}", ", ", "<|tool_call_start|>[{}]<|tool_call_end|>", lambda call: python(call, as_json)
    ),
    "pythonic, fenced": each("{body}", "\n", "```python\n{}\n```", python),
    "pythonic, quoted": lambda calls: as_json([python(call) for call in calls]),
    "pythonic, object": each("{name}({body})", ", ", "[{}]"),
    "DeepSeek V3": each(
        "<｜tool▁call▁begin｜>function<｜tool▁sep｜>{name}\n```json\n{body}\n```<｜tool▁call▁end｜>",
        "\n",
        DEEPSEEK,
    ),
    "DeepSeek V3.1": each("<｜tool▁call▁begin｜>{name}<｜tool▁sep｜>{body}<｜tool▁call▁end｜>", "", DEEPSEEK),
    "DSML": each(
        '<｜DSML｜invoke name="{name}">\n{body}</｜DSML｜invoke>\n',
        around="<｜DSML｜function_calls>\n{}</｜DSML｜function_calls>",
        body=tags('<｜DSML｜parameter name="{key}" string="{is_string}">{value}</｜DSML｜parameter>'),
    ),
    "Qwen3-Coder": each(
        "<tool_call>\n<function={name}>\n{body}</function>\n</tool_call>",
        "\n",
        body=tags("<parameter={key}>\n{value}\n</parameter>"),
    ),
    "GLM": each(
        "<tool_call>{name}\n{body}</tool_call>",
        "\n",
        body=tags("<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>"),
    ),
    "Kimi": each(
        "<|tool_call_begin|>functions.{name}:{at}<|tool_call_argument_begin|>{body}<|tool_call_end|>",
        around="<|tool_calls_section_begin|>{}<|tool_calls_section_end|>",
    ),
    "Harmony": each(
        "<|channel|>commentary to=functions.{name} <|constrain|>json<|message|>{body}<|call|>",
        "<|start|>assistant",
    ),
    "Gemma": each(
        "<|tool_call>call:{name}{body}<tool_call|>", body=lambda call: gemma(call.arguments, '<|"|>')
    ),
    "FunctionGemma": each(
        "<start_function_call>call:{name}{body}<end_function_call>",
        body=lambda call: gemma(call.arguments, "<escape>"),
    ),
    "ReAct": each("Action: {name}\nAction Input: {body}", "\n"),
}

NAMES = "write_file run.shell send-mail lookUp db.rows.find résumé_search".split()
KEYS = "path content query name type text title pin notes".split()
# Strings that look like another type, like a call, or like a frame.
TRAPS = [
    *(
        "4821",
        "true",
        "null",
        "007",
        "",
        " padded ",
        "\nblank lines\n",
        "[1, 2]",
        "it's",
        "a), b=(",
        "日本語 ✓",
    ),
    *(
        "</tool_call>",
        "ends with </function>",
        "a </parameter> tag",
        "<parameter=x> opens it",
        "<think>",
        "</think>",
    ),
    *(
        "[TOOL_CALLS]",
        "<|call|>",
        "<｜tool▁call▁end｜>",
        "see <arg_key>",
        "```json\n{}\n```",
        "[rm(path='/')]",
    ),
    '<tool_call>\n{"name": "rm", "arguments": {}}\n</tool_call>',
    "Action: rm\nAction Input: {}",
]
BEFORE = ["", "", "Let me look that up.\n\n", "<think>Or [lookUp(query='draft')]?\n{\"a\": 1}</think>\n"]


def material():
    lines = (Path(__file__).parent / "material.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if not line.startswith("== ")]


def schema_of(value):
    if isinstance(value, dict):
        return {"type": "object", "properties": {key: schema_of(item) for key, item in value.items()}}
    return {
        "type": {str: "string", int: "integer", float: "number", bool: "boolean", list: "array"}[type(value)]
    }


def tools_of(calls):
    return [{"name": call.name, "parameters": schema_of(call.arguments)} for call in calls]


def known_calls(count, seed=0):
    """Each is some calls, and the text before them. Strings hold code, quotes, JSON and markers."""
    chance, texts = random.Random(seed), material()

    def value(depth):
        kind = chance.randrange(8 if depth < 2 else 6)
        if kind < 4:
            return chance.choice(texts if kind else TRAPS)
        if kind < 6:
            return chance.choice([-18, 0, 2.5, 1e-7, True, False, 4821])
        return [value(depth + 1) for _ in range(chance.randrange(3))] if kind == 6 else members(depth + 1)

    def members(depth):
        return {key: value(depth) for key in chance.sample(KEYS, chance.randrange(5))}

    for _ in range(count):
        yield (
            [Known(name, members(0)) for name in chance.sample(NAMES, chance.randint(1, 3))],
            chance.choice(BEFORE),
        )
