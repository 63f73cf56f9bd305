"""Which value a reply's answer is."""

import json
from importlib.resources import files

import pytest

from almostjson import Dialect, GrammarError, LimitError, Limits, RepairError, extract, repair, repair_all
from almostjson.grammar.examples import examples_of
from almostjson.grammar.markers import markers_with
from almostjson.grammar.modules import Module, modules_in
from almostjson.limits import Budget
from almostjson.options import Options
from almostjson.reply import choice
from tests.support.promises import check, check_record

ANSWER = '{"n": 1}'


@pytest.mark.parametrize(
    "frame",
    [
        "```json\n%s\n```",
        "```JSON\r\n%s\r\n```\r\n",
        "    ```js\n    %s\n    ```",
        "~~~\n%s\n~~~",
        "Here:\n```json\n%s",
        "물론이죠! %s 도움이 되길.",
        "\ufeff%s",
        "// settings\n%s // end",
        '// {"old": 0}\n%s',
        '<think>Perhaps {"n": 0}?</think>\n%s',
        'Perhaps {"n": 0, "s": "x </think> %s',
        "<tool_call>\n%s\n</tool_call>",
        "[RESULT]\n%s\n[/RESULT]",
        "As [1] says, use {name} and x[0]: %s",
        'Use {"n": <number>}, like so:\n%s',
        'function f() {\n  log("hi");\n}\n%s\nconst z = [9];',
        "So \\( x \\in [0, 1] \\) and \\frac{1}{2}.\n%s",
    ],
)
def test_the_answer_is_found(frame):
    text = frame % ANSWER
    result = check(text)
    assert (result.value, result.stage, result.risk) == ({"n": 1}, "extracted", "safe")
    assert text[slice(*result.span)] == extract(text) == ANSWER


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ('{"n": 1}\n{"n": 2}', "other-value"),
        ('{"n": 1}[2, 3]', "other-value"),
        ('{"n": 1} and {"n": broken}', "other-value"),
        ('{"n": 1}\n"m": 2', "stray-members"),
        ('```json\n{"n": "one\n```json\n{"n": 1}\n```', "stray-members"),
    ],
)
def test_data_left_out_is_lossy(text, rule):
    result = check(text)
    assert (result.value, result.risk) == ({"n": 1}, "lossy")
    assert rule in [rewrite.rule for rewrite in result.rewrites]


@pytest.mark.parametrize(
    "text",
    [
        "The answer is 42.",
        "\\boxed{10}",
        "See [1] for details.",
        "'tis the season",
        '"Hello" and "goodbye"',
        '<think>I might say {"n": 1}.</think>',
        '<think>I might say {"n": 1}',
        "We start from {'a': 1} and go on. " + "Then we think some more. " * 20,
    ],
)
def test_prose_is_refused(text):
    with pytest.raises(RepairError) as caught:
        repair(text)
    assert caught.value.code == "no-json"
    assert extract(text) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("None", None),
        ("# note\n(1, 2)", [1, 2]),
        ("```json\n42\n```", 42),
        ("'a'", "a"),
        ("```\n(/* c */ {true: 1}, 2)\n```\nDone.", [{"true": 1}, 2]),
    ],
)
def test_a_scalar_counts_when_it_is_the_whole_text_or_fence(text, value):
    assert check(text).value == value


def test_a_broken_list_is_not_passed_over_for_a_later_one():
    assert check("[1, 2,]\n[3, 4]").value == [1, 2]


def test_a_broken_document_in_a_sentence_does_not_yield_its_inner_part():
    assert check('So {a: @@, b: {"x": 1}} it is.') is None


def test_values_after_the_second_are_left_out_unread():
    result = repair('{"a": "x "y" z"}\n' * 1000, limits=Limits(max_steps=2000))
    assert (result.value, result.rewrites[-1].rule) == ({"a": 'x "y" z'}, "other-value")


def test_a_fence_inside_a_string_is_text():
    assert check('{"md": "```json\n[1]\n```",}').value == {"md": "```json\n[1]\n```"}


def test_extract_keeps_faults_but_not_a_cut():
    assert extract("Sure: {'a': True,} ok") == "{'a': True,}"
    assert extract('{"a": 1') is None
    assert extract(" 7 ") == "7"


@pytest.mark.parametrize(
    ("text", "dialect", "values"),
    [
        ('1\n"two"\n{"n": 3}\n', "llm", [1, "two", {"n": 3}]),
        ("<call>{'a': 1}</call> see [1] <call>{'b': 2,}</call>", "llm", [{"a": 1}, {"b": 2}]),
        ("[1,] // one\n[2]", "jsonc", [[1], [2]]),
    ],
)
def test_repair_all(text, dialect, values):
    results = repair_all(text, dialect=dialect)
    assert [result.value for result in results] == values
    for result in results:
        check_record(result, whole=False)
        assert result.risk == "safe"


def test_repair_all_does_not_skip_a_broken_value():
    with pytest.raises(RepairError) as caught:
        repair_all('{"a": 1}\n{"b": oops}\n{"c": 3}')
    assert caught.value.lineno == 2


FENCED = '```json\n{"n": 1}\n```'
WORKING = "Then we think some more. " * 20
WANTS_N = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


def unsafe_rules(result):
    return {rewrite.rule for rewrite in result.rewrites if rewrite.risk != "safe"}


@pytest.mark.parametrize(
    "example", [each for module in modules_in("surroundings") for each in examples_of(module)], ids=str
)
def test_the_examples_of_the_markers(example):
    assert check(example.text).text == example.json


@pytest.mark.parametrize(
    ("text", "risk", "rule"),
    [
        ('The shape is {"n": 0}.\n' + FENCED, "inferred", "lesser-value"),
        ('```\n{"n": 0}\n```\n' + FENCED, "inferred", "lesser-value"),
        ('```python\nx = {"n": 0}\n```\nResult: {"n": 1}', "inferred", "lesser-value"),
        (FENCED + '\nOr {"n": 2}, if you like.', "inferred", "lesser-value"),
        (FENCED + "<|new_marker|>[1, 2]", "inferred", "lesser-value"),
        (FENCED + "\nWe began with {'n': 0} here. " + WORKING, "inferred", "lesser-value"),
        ('{"n": 1}\n42', "inferred", "lesser-value"),
        ('---\ntitle: x\ntags: ["a"]\n---\n{"n": 1}', "inferred", "other-data"),
        ('event: message\ndata: {"n": 1}', "inferred", "other-data"),
        ('level=info data={"n": 1} took=5ms', "inferred", "other-data"),
        ('<id>7</id>\n<env>{"n": 1}</env>', "inferred", "other-data"),
        ('The shape is {"n": 0}, so:\n' + FENCED, "inferred", "lesser-value"),
        ('| 7 | {"n": 1} | done |', "inferred", "other-data"),
        ('id,data\n1,{"n": 1}\n2,none', "inferred", "other-data"),
        ('data;id\n{"n": 1};ann', "inferred", "other-data"),
        ('id,data\nann,"{""n"": 1}"', "inferred", "other-data"),
        ("UPDATE t SET k = 2, data = '{\"n\": 1}';", "inferred", "other-data"),
        ('<tool_response>\n{"n": 0}\n</tool_response>\nSo {"n": 1}', "inferred", "lesser-value"),
        ('> {"n":\n> 0}\n\n{"n": 1}', "inferred", "lesser-value"),
        ('steps:\n  - build\n  - {"n": 1}', "inferred", "other-data"),
        ('save(rows=[1, 2])\n{"n": 1}', "inferred", "other-data"),
        (FENCED + '\nOops, fix: {"n": 2}', "lossy", "correction"),
        (FENCED + '\nOops, fix: {"n": two}.', "lossy", "correction"),
        ('{"n": 1}\n<think>No, {"n": 2}', "lossy", "correction"),
        (FENCED + '\nAnd the second: {"m":', "lossy", "other-value"),
        ('{"n": 1}\n{', "lossy", "other-value"),
        ('{"n": 1}<|new_marker|>{"m": 2}', "lossy", "other-value"),
        ('{"n": 1} 42', "lossy", "stray-members"),
        ('name: app\nenv: {"n": 1}\nimage: nginx', "lossy", "fragment"),
        ('---\nenv: {"n": 1}\n---\nSome text.', "lossy", "fragment"),
        ('<<<<<<< HEAD\n{"n": 1}\n=======\n{}\n>>>>>>> b\n', "lossy", "fragment"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_risk_of_what_is_left_out(text, risk, rule, line_end):
    result = check(text.replace("\n", line_end))
    assert (result.value, result.risk, unsafe_rules(result)) == ({"n": 1}, risk, {rule})


@pytest.mark.parametrize(
    "frame",
    [
        "callback(%s);",
        "Sure,%s",
        "%s\nI dropped the `</think>` tag, and the <think> one too.",
        "<!-- <think> -->\n%s",
        'It said "</think>" once.\n<think>Is `</think>` {"n": 0}?</think>%s',
        "print(json.dumps(%s))",
        "The data (%s) is here.",
        "Thought: I need to look it up.\nAnswer: %s",
        'Here is the JSON for "Bob": %s',
        "---\n%s\n---",
        "%s\n\n[1]: https://example.com",
        "```json\n%s\n```\nSorry :[",
        'Use the <parameter name="x"> tag:\n```json\n%s\n```',
        "If a <B then %s is it.",
        "function f() { return %s; }",
        "<think>\nport: 80\nhost: a\n</think>\n%s",
        "<|channel|>analysis<|message|>[0, 1]<|end|><|channel|>commentary to=f<|message|>%s<|call|>",
        'Maybe {"n": 0}.assistantfinal%s',
        "```json\n%s\n```\nThat is, " + ANSWER,
        "```json\n%s\n```\nIt turns each '(' into a '[' character.",
        "```json\n%s\n```\nSo P(X=1) is in [0, 1], and f(x, [2]) is not.",
    ],
)
def test_prose_that_holds_no_data_is_safe(frame):
    result = check(frame % ANSWER)
    assert (result.value, result.risk) == ({"n": 1}, "safe")


@pytest.mark.parametrize("dialect", ["llm", "salvage"])
@pytest.mark.parametrize(
    "text",
    [
        'book_table(city="Oslo", diet=["vegan"])',
        'book_table(diet=["vegan"',
        'I will call book_table("Oslo", ["vegan"]) now.',
        "[book_table(diet=['vegan']), wait(for_=oops!)]",
        "The user is User(diet=['vegan'], log=<Log 1>, @) today.",
        "Got OrderedDict([('diet', ['vegan']), ('b'",
        "<Guest diet=['vegan'] age=3>",
        '<function=book><parameter=diet>["vegan"]</parameter></function>',
        'Oslo", "diet": ["vegan"]}',
        '"Oslo"], ["vegan"]]',
        '[]"a", [1], true, ["vegan"]]',
        'diet": ["vegan"',
        '{@@ [1] diet: ["vegan"]}',
        '[@@, ["vegan"], 2]',
        'Guest{id=1, diet=["vegan"]}',
        'Result: ("Oslo", ["vegan"])',
    ],
)
def test_no_construct_yields_an_inner_part(text, dialect):
    result = check(text, dialect=dialect)
    assert result is None or result.value != ["vegan"]


@pytest.mark.parametrize(
    ("text", "value", "risk"),
    [
        ("The user is User(name='Ada', tags=['x']) today.", {"name": "Ada", "tags": ["x"]}, "inferred"),
        ("The user is User(name='Ada', tags=['x'", {"name": "Ada", "tags": ["x"]}, "lossy"),
        ("Got OrderedDict([('a', 1), ('b', 2)]) back.", {"a": 1, "b": 2}, "inferred"),
        ("So [Name(a=1), Name(a=2)] it is.", [{"a": 1}, {"a": 2}], "inferred"),
        ('callback({"a": [1, 2', {"a": [1, 2]}, "lossy"),
        ("<think>Hm.</think>\n42", 42, "safe"),
        ("[1][2]", [1], "lossy"),
        ('city": "Lima", "geo": {"lat": -12}}', {"city": "Lima", "geo": {"lat": -12}}, "inferred"),
        ('<think>Hm.</think>\nfirst name": "Ada"}\nDone.', {"first name": "Ada"}, "inferred"),
        ("$\\boxed{[['A', '(', 'x']]}$", [["A", "(", "x"]], "safe"),
        ('I got {"temp": 4}.\nInput: {}', {"temp": 4}, "inferred"),
        ('So:\n{\n "a"]: 1,\n "b": 2\n}\nDone.', {"a": 1, "b": 2}, "inferred"),
        (
            '```json\n["N/A","a.org/docs#intro]\n```\nSo items[0] is "first".',
            ["N/A", "a.org/docs#intro"],
            "inferred",
        ),
        ('So I get "a": 1, "b": [2]}. Fine?', {"a": 1, "b": [2]}, "inferred"),
        ('~~~json\n{"a": [1, 2}\n~~~\nDone.', {"a": [1, 2]}, "inferred"),
        ('{"a": {"b": 1}<|call|>', {"a": {"b": 1}}, "inferred"),
    ],
)
def test_a_construct_is_found_whole(text, value, risk):
    result = check(text)
    assert (result.value, result.risk) == (value, risk)


@pytest.mark.parametrize(
    ("module", "text", "value"),
    [
        ("php", "$c = array('a' => [1, 2], 'b' => 3);", {"a": [1, 2], "b": 3}),
        ("php", "$c = array('a' => [1, 2], 'b' => 3", {"a": [1, 2], "b": 3}),
        ("php", "It is ['a' => 1, 'b' => [1, 2]] now.", {"a": 1, "b": [1, 2]}),
        ("php", "So (object) array('a' => 1) it is.", {"a": 1}),
        ("lua", "local t = {{x = 1}, {x = 2}}", [{"x": 1}, {"x": 2}]),
        ("lua", "Result: {1, -- one\n2}", [1, 2]),
        ("mongo", 'The id is ObjectId("ab").', "ab"),
        ("mongo", "Result: [NumberLong(7), Long('8')]\n\nThat is all.", [7, 8]),
    ],
)
def test_a_users_construct_is_found_in_prose(module, text, value):
    dialect = Dialect().extend(files("almostjson.grammars") / "examples" / f"{module}.lark")
    assert check(text, dialect=dialect).value == value


def test_a_module_adds_markers(tmp_path):
    path = tmp_path / "mine.lark"
    path.write_text("//@ marker reasoning <ponder> </ponder> DONE:\n//@ marker fence :::\n")
    dialect = Dialect().extend(path)
    for frame in '<ponder>{"n": 0}</ponder>%s', '{"n": 0} DONE: %s', ":::json\n%s\n:::":
        result = check(frame % ANSWER, dialect=dialect)
        assert (result.value, result.risk) == ({"n": 1}, "safe")
        assert "prose" not in [rewrite.rule for rewrite in result.rewrites]
    assert check('<ponder>{"n": 0}</ponder>' + ANSWER).risk == "lossy"


@pytest.mark.parametrize(
    "words", ["", "mood <a> <b>", "reasoning <a>", "fence /(/", "fence /(a)/", "tag /a*/"]
)
def test_a_wrong_marker_is_reported_at_its_line(words):
    with pytest.raises(GrammarError) as caught:
        markers_with([Module("mine", "mine.lark", f"// Mine.\n//@ marker {words}\n")])
    assert caught.value.line == 2


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"n": 1} {"n": 2} {"n": 3}', {"n": 3}),
        (FENCED + '\nOops, fix: {"n": 2}', {"n": 2}),
        (FENCED + '\nOr {"n": 2}, if you like.', {"n": 1}),
        ('{"n": 1}\n<think>{"n": 2}</think> See [3].', {"n": 1}),
    ],
)
def test_prefer_last_takes_the_last_that_competes(text, value):
    assert check(text, prefer="last").value == value


def test_the_values_left_out_are_the_alternatives():
    result = check('Like {"n": 3} or {"n": 3}, see [1].\n```\n{"n": 2}\n```\n' + FENCED)
    assert result.alternatives == [{"n": 2}, {"n": 3}]


@pytest.mark.parametrize(
    ("text", "risk"),
    [
        ('Format: {"n": 1}\nAnswer: {"n": "forty"}', "lossy"),
        ('```json\n{"n": "one"}\n```\nSo {"n": 1} it is.', "lossy"),
        ('Input was {"foo": 1}. Answer: {"n": 1}', "inferred"),
        ('Not {"n": "one"} but:\n' + FENCED, "inferred"),
        (f'```json\n{json.dumps(WANTS_N)}\n```\nSo {{"n": 1}} it is.', "safe"),
        (f"It is {json.dumps(WANTS_N)}, so:\n{ANSWER}", "safe"),
        (f"{ANSWER}\n{json.dumps(WANTS_N)}", "safe"),
    ],
)
def test_a_value_that_fits_wins(text, risk):
    result = check(text, schema=WANTS_N)
    assert (result.value, result.risk) == ({"n": 1}, risk)


def test_a_broken_value_is_not_passed_over_for_a_lesser_one_that_fits():
    assert check('Like {"n": 0}:\n```json\n{"n": forty}\n```', schema=WANTS_N) is None


@pytest.mark.parametrize(
    ("text", "value", "risk"),
    [
        (f"{WORKING}We get ['a', 'b'] here. {WORKING}", ["a", "b"], "inferred"),
        (f"{WORKING}We get ['a'] and ['b'] here. {WORKING}", ["a"], "lossy"),
        ("{colour: red} is my answer.", {"colour": "red"}, "inferred"),
        ('<think>\nI should answer.\n{"n": 1}', {"n": 1}, "inferred"),
        ('<think>\nMaybe {"n": 0}. Or {"n": 1}. Let me', {"n": 1}, "lossy"),
    ],
)
def test_salvage_takes_a_buried_value(text, value, risk):
    assert check(text) is None
    result = check(text, dialect="salvage")
    assert (result.value, result.risk) == (value, risk)
    assert repair_all(text, dialect="salvage")[-1].risk != "safe"


ERROR = "an error"


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ('{a: 1}\n42\nNone\n{"a": 3}', [{"a": 1}, 42, None, {"a": 3}]),
        ('{"a": 1}\n{', [{"a": 1}, ({}, "lossy")]),
        ('{"a": 1}\n{"b": @@ @}\n{"c": 3}', [{"a": 1}, ERROR, {"c": 3}]),
        ('{"a": 1}\n{"b": "x\n{"c": 3}', [{"a": 1}, ({"b": "x"}, "lossy"), {"c": 3}]),
        ('{"a": 1}\n{"b":\n{"c": 3}', [{"a": 1}, ({}, "lossy"), {"c": 3}]),
        ('{"a": 1\n{"a": "x', [({"a": 1}, "lossy"), ({"a": "x"}, "lossy")]),
        ('{"a": 1}\n}\n{"c": 3}', [{"a": 1}, ERROR, {"c": 3}]),
        ('a": 1}\n{"b": 2}\n{"c": 3}', [ERROR, {"b": 2}, {"c": 3}]),
        ('{"a": 1}\noops\n{"c": 3}', [({"a": 1}, "lossy"), {"c": 3}]),
        ('oops\n{"a": 1}\n{"c": 3}', [({"a": 1}, "lossy"), {"c": 3}]),
        ('{a: 1} 5\n{"c": 3}', [({"a": 1}, "lossy"), {"c": 3}]),
        ('{"a": 1}\n{"b": "raw\nline"}\n// note\n[2]', [{"a": 1}, {"b": "raw\nline"}, [2]]),
        ('{\n "a": 1,\n}\n42\n{\n "b": 2\n}', [{"a": 1}, 42, {"b": 2}]),
        ('Here you go\n```json\n{"a": 1}\n{"b": 2,}\n```\nEnjoy!', [{"a": 1}, {"b": 2}]),
        ('<think>\n{"a": 0}\n</think>\n{"a": 1}\n{"a": 2,}', [{"a": 1}, {"a": 2}]),
        ('{"x": [\n{"a": 1}\n{"b": 2}\n]}', [{"x": [{"a": 1}, {"b": 2}]}]),
        ('{"code": "x\n{a}\ny"}', [{"code": "x\n{a}\ny"}]),
    ],
)
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_every_line_is_a_result_an_error_or_a_recorded_loss(text, outcomes, mark, line_end):
    def shown(outcome):
        if isinstance(outcome, RepairError):
            return ERROR
        check_record(outcome, whole=False)
        return outcome.value if outcome.risk == "safe" else (outcome.value, outcome.risk)

    assert list(map(shown, repair_all(mark + text.replace("\n", line_end), return_errors=True))) == outcomes


def test_a_narrow_dialect_reads_on_after_a_bad_record():
    for text in '{"a": 1}\n{b: 2}\n{"c": 3}', '{"a":\n 1}\n{b:\n2}\n{"c":\n3}':
        first, error, last = repair_all(text, dialect="json", return_errors=True)
        assert (first.value, error.pos, last.value) == ({"a": 1}, text.index("b"), {"c": 3})


def test_each_line_of_a_log_brings_its_own_steps():
    results = repair_all('{"a": "x "y" z"}\n' * 300, limits=Limits(max_steps=1000))
    assert [result.value for result in results] == [{"a": 'x "y" z'}] * 300


@pytest.mark.parametrize("unit", ["f([", "(1, ", "[/*", "{x} ", "```\n", "<a>[1]", '{"a": "x\n'])
def test_all_work_is_charged(unit):
    with pytest.raises(LimitError):
        repair("So " + unit * 5000, limits=Limits(max_steps=2000))


@pytest.mark.parametrize(
    "value",
    [
        ANSWER,
        "{'n': 1,}",
        '["a", "b"]',
        '{"s": "x "y" z"}',
        '{"n": [1',
        "[1]",
        "{x}",
        "{}",
        "{1, 2}",
        "[,1]",
        "[{n: 1},]",
        r'["\frac{1}{2}"]',
    ],
)
def test_the_short_path_agrees_with_the_scan(value):
    before = ["", " ", "Sure! Here it is:\n", "```json\n", "Here:\n\n```\n", "好的：\n~~~JSON\n", "None\n"]
    before += ["It calls `f`:\n", "Here is\n'it':\n"]
    after = ["", "\n", "\nSee `f`.", "\n\nHope it's useful.", "\n```", "\n```\n\nBye!\n", "```", "\ntrue"]
    for text in (head + value + tail for head in before for tail in after):
        if (short := check(text)) and short.rewrites:
            assert short == choice.best_result(text, Options(), Budget(Limits(), 0)), text


@pytest.mark.parametrize("record", ["{first name: Bo}", "{b=2, c=3}", '{...rest, "b": 2}'])
def test_a_broken_record_on_its_own_line_is_no_prose(record):
    for text in (f'{{"a": 1}}\n{record}', f'{record}\n{{"a": 1}}'):
        result = check(text)
        assert (result.value, result.risk) == ({"a": 1}, "lossy")


def test_a_call_inside_a_broken_object_is_no_wrapper():
    with pytest.raises(RepairError):
        repair("const t = {f: foo({a: 2}), g: 1}")


def test_a_generic_model_is_read_whole():
    assert check("Page[User](items=[User(id=1)], total=1)").value == {"items": [{"id": 1}], "total": 1}


@pytest.mark.parametrize(
    "value", ['{"r": ["</think> [1]", 2, {"a": "x', '{"t": "end </think>", "n": {"a": 1}, "b": "c']
)
def test_a_marker_in_a_whole_string_of_a_cut_value_is_text(value):
    assert check(f"Here:\n{value}").value == check(value).value


@pytest.mark.parametrize("mark", [">", "> ", ">> ", "  > > "])
@pytest.mark.parametrize(
    "text",
    [
        FENCED,
        '{\n  "a": [1,\n\n 2]\n}',
        "{'a': 'x\ny', /* b\nc */ b: [1 2],\n}",
        '{"a": "x "y" z",\n"b": "cut',
    ],
)
def test_a_blockquote_reads_as_its_text_does(text, mark):
    plain, quoted = check(text), check("It says:\n" + mark + text.replace("\n", "\n" + mark))
    assert (quoted.value, quoted.risk) == (plain.value, plain.risk)


def test_an_error_in_a_blockquote_has_its_place():
    with pytest.raises(RepairError) as caught:
        repair('> {"a": 1,\n>  "b": oops}')
    assert (caught.value.lineno, caught.value.colno) == (2, 9)


def test_a_first_record_that_is_sure_to_be_refused_is_not_read_to_its_end():
    text = '{"a": [1, ...], "b": [' + '{"c": 1, "d" 2, e f}, ' * 3000
    with pytest.raises(RepairError) as refusal:
        repair(text, limits=Limits(max_steps=20_000))
    assert (refusal.value.code, refusal.value.pos) == ("not-allowed", 10)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '\n```json\n{"e": 1}\n```'),
        ("", '\n</think>\n{"e": 1}'),
        ("Here is my thought process:\n", '\nHere is my response:\n{"e": 1}'),
    ],
)
def test_a_refused_draft_does_not_hide_the_answer(before, after):
    draft = '{"a": two words, "b": [' + '{"c": 1, "d": 2}, ' * 20 + '{"c": 1 "d" 2}]}'
    assert repair(before + draft + after).value == {"e": 1}


def test_a_lone_parenthesis_in_prose_is_not_searched():
    text = '```json\n{"a": 1}\n```\nSo (\n\n' + " “ “ “\n\n" * 2000 + "[]"
    assert repair(text, limits=Limits(max_steps=20_000)).value == {"a": 1}


def test_a_quoted_key_above_a_value_is_no_remark():
    assert repair("Here is\n'it':\n" + ANSWER).value == {"it": json.loads(ANSWER)}


@pytest.mark.parametrize(
    ("text", "code"),
    [('{..., "n": 1}', "not-allowed"), ('{"n": ...}', "not-allowed"), ("{... }}", "no-json")],
)
def test_a_broken_value_alone_is_refused_as_the_scan_refuses_it(text, code):
    for read in repair, lambda text: choice.best_result(text, Options(), Budget(Limits(), 0)):
        with pytest.raises(RepairError) as refusal:
            read(text)
        assert refusal.value.code == code


def test_bold_keys_are_read_between_remarks():
    assert repair('Here it is:\n\n{**"n"**: 1}\n\nAsk for more.').value == {"n": 1}


def test_a_scan_that_stops_at_a_loss_still_records_every_value():
    text = "See [1, 2].\n" + "Or so:\n".join(f'```json\n{{"n": {n}}}\n```\n' for n in (1, 2, 3)) + "Bye."
    result = repair(text)
    assert (result.value, result.risk) == ({"n": 1}, "lossy")
    lost = [each.original for each in result.rewrites if each.rule == "other-value"]
    assert [each.strip() for each in lost] == ['{"n": 2}', '{"n": 3}']


@pytest.mark.parametrize(
    ("before", "is_quoted"),
    [
        ('It said "hi".\n\nAnd "so\n\n', False),
        ('It\'s "a".\n\n<example>\n\n"b"\n\n', True),
        ("`<example>`\n\n", False),
    ],
)
def test_only_a_block_quotation_reaches_past_its_paragraph(before, is_quoted):
    assert repair(before + '{"n": 1}\n\n</example>\n\n{"n": 2}').value == {"n": 2 if is_quoted else 1}


def test_brackets_in_a_name_are_not_searched():
    name = "2-[[2-[4-fluoro-3-(2,2,2-trifluoro)phenyl]ethyl]amino]ethanol"
    result = repair(f"It gives {name}, so:\n{ANSWER}", limits=Limits(max_steps=40))
    assert (result.value, result.risk) == (json.loads(ANSWER), "safe")


@pytest.mark.parametrize("remark", ["Here it is:", "Here it is (in short):"])
def test_a_plain_remark_reads_as_any_other(remark):
    assert repair(remark + '\n{**"a"**: 1}').value == {"a": 1}
    with pytest.raises(RepairError, match="no JSON"):
        repair(remark + "\n{{ }}")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('[\n "a",]\n "b",\n true\n]', ["a", "b", True]),
        (r'[{"a": 1},]"<b c=\"d\">",null]', [{"a": 1}, '<b c="d">', None]),
        (r'["a", "y = d[\"k"]", true]', ["a", 'y = d["k"]', True]),
        (r'["d[d[\"a\"] == \"b"][\"c\"]",null]', ['d[d["a"] == "b"]["c"]', None]),
        (r'"Send {\"q\": 1} now",519]', ['Send {"q": 1} now', 519]),
    ],
)
def test_the_rest_of_a_list_is_no_prose(text, value):
    result = check(text)
    assert (result.value, result.risk) == (value, "inferred")


def test_an_item_below_an_early_closer_is_a_loss():
    assert check('[\n "a"]\n null\n]').risk == "lossy"


@pytest.mark.parametrize("lead", ['"Hi", 12', '"Hi", 123', "1,000"])
def test_prose_may_begin_as_a_list_does(lead):
    assert check(f"{lead} people said {ANSWER}").value == {"n": 1}
