"""Known calls, and how each family of models writes them."""

import json
import random
from html import escape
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


def tags(template, joint="\n", spell=as_raw):
    return lambda call: "".join(
        template.format(
            key=key,
            value=spell(value),
            is_string=as_json(isinstance(value, str)),
            type=schema_of(value)["type"],
        )
        + joint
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


def elements(value, token="]<]minimax[>["):
    if not isinstance(value, dict | list):
        return as_raw(value)
    entries = value.items() if isinstance(value, dict) else [("item", item) for item in value]
    return "".join(f"{token}<{key}>{elements(item)}{token}</{key}>" for key, item in entries)


def cdata(value):
    text = as_raw(value)
    return (
        f"<![CDATA[{text}]]>" if isinstance(value, str) and set(text) & set("<&\n") else escape(text, False)
    )


def in_json(key="arguments", **more):
    return lambda call: as_json({**record(call, key), **more})


def openai(calls):
    functions = [{"name": call.name, "arguments": as_json(call.arguments)} for call in calls]
    entries = [{"id": f"c{at}", "type": "function", "function": each} for at, each in enumerate(functions)]
    return as_json({"tool_calls": entries})


DEEPSEEK = "<｜tool▁calls▁begin｜>{}<｜tool▁calls▁end｜>"
FORMATS = {
    "JSON": each("{body}", "\n", body=in_json()),
    "JSON list": lambda calls: as_json([record(call, "parameters") for call in calls]),
    "JSON, flat": lambda calls: as_json([{"function_name": call.name, **call.arguments} for call in calls]),
    "JSON, by name": lambda calls: as_json([{call.name: call.arguments} for call in calls]),
    "OpenAI": openai,
    "Hermes": each("<tool_call>\n{body}\n</tool_call>", "\n", body=in_json()),
    "Mistral list": lambda calls: "[TOOL_CALLS] " + as_json([record(call) for call in calls]),
    "Mistral": each("[TOOL_CALLS]{name}[ARGS]{body}"),
    "Llama JSON": each("{body}", "; ", "<|python_tag|>{}", in_json("parameters")),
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
    "Apertus": each('{{"{name}": {body}}}', ", ", "<|tools_prefix|>[{}]<|tools_suffix|>"),
    "Beam": each(
        "<|start|>assistant to={name}<|channel|>analysis <|constrain|>xml<|message|>{body}<|end|>",
        body=tags('<rfl:parameter name="{key}">\n{value}\n</rfl:parameter>'),
    ),
    "Cohere": each(
        '    {{"tool_call_id": "{at}", "tool_name": "{name}", "parameters": {body}}}',
        ",\n",
        "<|START_ACTION|>[\n{}\n]<|END_ACTION|>",
    ),
    "Cohere, fenced": each(
        '    {{\n        "tool_name": "{name}",\n        "parameters": {body}\n    }}',
        ",\n",
        "Action:\n```json\n[\n{}\n]\n```",
    ),
    "Ergo": each("<ctrl3>{body}<ctrl4>", body=in_json()),
    "Functionary": each(">>>{name}\n{body}"),
    "GigaChat": each("<|function_call|>{body}", body=in_json()),
    "GigaChat, messages": each("<|message_sep|>\n\nfunction call<|role_sep|>\n{body}", body=in_json()),
    "Granite": each("{body}", ", ", "<|tool_call|>[{}]", in_json()),
    "Harmony, role first": each(
        "<|start|>assistant to=functions.{name}<|channel|>commentary json<|message|>{body}<|call|>"
    ),
    "Hunyuan 3": each(
        "<tool_call>{name}<tool_sep>\n{body}</tool_call>\n",
        around="<tool_calls>\n{}</tool_calls>",
        body=tags("<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>"),
    ),
    "Hunyuan 4": each(
        "<tool_call:6124c78e>{name}{body}</tool_call:6124c78e>",
        around="<tool_calls:6124c78e>{}</tool_calls:6124c78e>",
        body=tags(
            "<arg_key:6124c78e>{key}</arg_key:6124c78e><arg_value:6124c78e>{value}</arg_value:6124c78e>", ""
        ),
    ),
    "Inkling": each(
        "<|message_model|>{name}<|content_invoke_tool_json|>{body}<|end_message|>", body=in_json("args")
    ),
    "InternLM": each("<|action_start|><|plugin|>\n{body}<|action_end|>", body=in_json("parameters")),
    "K2 Horizon": each(
        "<ifm|tool_call>{name}\n{body}</ifm|tool_call>\n",
        around="<ifm|tool_calls>\n{}</ifm|tool_calls>",
        body=tags(
            "<ifm|arg_key>{key}</ifm|arg_key>\n<ifm|arg_type>{type}</ifm|arg_type>\n"
            "<ifm|arg_value>{value}</ifm|arg_value>"
        ),
    ),
    "Kimi K3": each(
        '<|open|>call tool="{name}" index="{at}"<|sep|>{body}<|close|>call<|sep|>',
        around="<|open|>tools<|sep|>{}<|close|>tools<|sep|>",
        body=tags('<|open|>argument key="{key}" type="{type}"<|sep|>{value}<|close|>argument<|sep|>', ""),
    ),
    "LongCat": each("<longcat_tool_call>\n{body}\n</longcat_tool_call>", "\n", body=in_json()),
    "MiniCPM 5": each(
        '<function name="{name}">{body}</function>',
        "\n",
        body=tags('<param name="{key}">{value}</param>', "", cdata),
    ),
    "MiniMax M1": each("{body}\n", around="<tool_calls>\n{}</tool_calls>", body=in_json()),
    "MiniMax M2": each(
        '<invoke name="{name}">\n{body}</invoke>\n',
        around="<minimax:tool_call>\n{}</minimax:tool_call>",
        body=tags('<parameter name="{key}">{value}</parameter>'),
    ),
    "MiniMax M3": each(
        ']<]minimax[>[<invoke name="{name}">{body}]<]minimax[>[</invoke>\n',
        around="]<]minimax[>[<tool_call>\n{}]<]minimax[>[</tool_call>",
        body=lambda call: elements(call.arguments),
    ),
    "Mistral, ids": each("[TOOL_CALLS]{name}[CALL_ID]a1b2c3d4{at}[ARGS]{body}"),
    "Muse": each(
        '<|start|>assistant to={name}<|message|><atem:function_calls>\n<atem:invoke name="{name}">\n'
        "{body}</atem:invoke>\n</atem:function_calls><|eom|>",
        body=tags('<atem:parameter name="{key}">{value}</atem:parameter>'),
    ),
    "Nemotron": each("{body}", ", ", "<TOOLCALL>[{}]</TOOLCALL>", in_json()),
    "Olmo 3": each("{body}", "\n", "<function_calls>{}</function_calls>", lambda call: python(call, as_json)),
    "PLaMo 3": each(
        "<|plamo:begin_tool_request:plamo|><|plamo:begin_tool_name:plamo|>{name}<|plamo:end_tool_name:plamo|>"
        "<|plamo:begin_tool_arguments:plamo|><|plamo:constrain|>json<|plamo:msg|>{body}"
        "<|plamo:end_tool_arguments:plamo|><|plamo:end_tool_request:plamo|>",
        around="<|plamo:begin_tool_requests:plamo|>{}<|plamo:end_tool_requests:plamo|>",
    ),
    "Solar": each(
        "<|tool_call:begin|>id{at}<|tool_call:name|>{name}<|tool_call:args|>{body}<|tool_call:end|>",
        around="<|tool_calls|>{}<|calls|>",
    ),
    "Step 3": each(
        '<｜tool_call_begin｜>function<｜tool_sep｜><steptml:invoke name="{name}">\n'
        "{body}</steptml:invoke><｜tool_call_end｜>",
        around="<｜tool_calls_begin｜>{}<｜tool_calls_end｜>",
        body=tags('<steptml:parameter name="{key}">{value}</steptml:parameter>'),
    ),
    "Xing": each(
        "<tool_call>{name}{body}</tool_call>",
        body=tags("<param_key>{key}</param_key><param_value>{value}</param_value>", ""),
    ),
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
    if isinstance(value, list):
        return {"type": "array", "prefixItems": list(map(schema_of, value))} if value else {"type": "array"}
    return {"type": {str: "string", int: "integer", float: "number", bool: "boolean"}[type(value)]}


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
