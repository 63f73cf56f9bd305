"""What a user's module may rely on in every later release. The rest of the grammar may change."""

EXTENDABLE = {
    "value": "any value",
    "object": "an object",
    "array": "an array",
    "string": "a string, which can also be a key",
    "number": "a number",
    "literal": "true, false or null",
    "key": "a key",
    "member": "a key with its value",
    "members": "the entries of an object",
    "items": "the entries of an array",
    "object_body": "`members`, with a trailing comma or cut off",
    "array_body": "`items`, with a trailing comma or cut off",
    "colon": "what follows a key",
    "comma": "a comma, which can also be trailing",
    "separator": "what stands between two entries",
    "object_start": "an object's opening bracket",
    "object_end": "an object's closing bracket",
    "array_start": "an array's opening bracket",
    "array_end": "an array's closing bracket",
    "PYTHON_TRUE": "a spelling of true, under the built-in rule",
    "PYTHON_FALSE": "a spelling of false, under the built-in rule",
    "PYTHON_NONE": "a spelling of null, under the built-in rule",
    "UNDEFINED": "a spelling of undefined, under the built-in rule",
    "NON_FINITE": "a spelling of NaN or infinity, under the built-in rule",
    "LINE_COMMENT": "a comment to the end of the line, under the built-in rule",
    "BLOCK_COMMENT": "a comment with an end mark, under the built-in rule",
}
# These came after the first release, so a module that defines one itself means its own.
LATER_NAMES = frozenset({"object_body", "array_body"})

DIRECTIVES = {
    "rewrite ID RISK MESSAGE": "the rule for the rewrites below it; RISK is safe, inferred or lossy",
    "write TEXT": "replace the matched text with the rest of the line",
    "delete": "remove the matched text",
    "keep CHILD": "remove all of the rule's text but that child",
    "action NAME": "replace the matched text with what an action gives",
    "cost N": "add N to the cost of a reading",
    "frame": "the rule is a container, and may nest to any depth",
    "quotes OPENER CLOSER": "these enclose a string",
    "comment OPENER": "this begins a comment",
    "outranks FEATURE": "that built-in feature's rewrites each cost 2 more",
    "marker KIND OPENER CLOSER": "these stand around a value, as a fence or a tag does",
    "call": "the module is a format of tool calls",
    "like FAMILY OLD NEW": "the format is that one, with NEW for OLD in its markers",
    "marked": "in such a format, the regular expression below shows that a call was meant, as a marker does",
    "unmarked": "in such a format, the text in quotes below is no marker",
    "example TEXT ⟹ JSON": "a test of the module; ⏎ stands for a line break",
}

ACTIONS = {
    "string": "a string of what is between the first and last characters, or of the terminal's group",
    "multiline_string": "as `string`, where a line break is no fault",
    "literal_string": "as `string`, where a backslash escapes only the closing quote and itself",
    "raw_string": "as `string`, where nothing is an escape",
    "join": "one string of the two at the ends of the rule",
    "text": "a string of the whole match",
    "number": "the number in decimal, with no `+` or `_`",
    "lower_case": "the match in lower case",
}

# Written `(?#colon)` in a regular expression.
CLASSES = {
    "colon": "a colon",
    "comma": "a comma",
    "opener": "an opening bracket; also `object-opener` and `array-opener`",
    "closer": "a closing bracket; also `object-closer` and `array-closer`",
    "literal": "a word such as `true` or `None`",
    "begun-null": "the beginning of a word for null; also `begun-true` and `begun-false`",
    "opening-quote": "a quote that opens a string",
    "closing-quote": "a quote that closes a string",
    "quote-end": "the last character of a closing quote, for a look-behind",
    "after-quote": "the place after a closing quote",
    "quoted-key": "a short string on one line",
    "quoted-line": "a string on one line",
    "quoted-text": "a string, with escapes and line breaks",
    "unclosed-string": "a string that lacks its closing quote",
    "comment-opener": "what begins a comment",
    "block-end": "a closing fence or tag",
}
