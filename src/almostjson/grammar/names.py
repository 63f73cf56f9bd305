"""The one table of the grammar's names that Python knows. Composing checks that each of them exists."""


class Symbol:
    ROOT = "start"
    VALUE = "value"
    OBJECT = "object"
    ARRAY = "array"
    MEMBERS = "members"
    ITEMS = "items"
    KEY = "key"
    STRING = "string"
    LITERAL = "literal"
    COLON = "colon"
    COMMA = "comma"
    SEPARATOR = "separator"
    OBJECT_START = "object_start"
    OBJECT_END = "object_end"
    ARRAY_START = "array_start"
    ARRAY_END = "array_end"
    STRING_TOKEN = "STRING"
    TRUE_TOKEN = "TRUE"
    RAW_BACKSLASH_HINT = "RAW_BACKSLASH_HINT"
    WHITESPACE = "WHITESPACE"


class RegionKind:
    """The rules of surroundings/structure.lark."""

    REASONING = "reasoning"
    ANSWER = "answer"
    FENCE = "fence"
    MENTION = "mention"
    ELEMENT = "element"
    LINE_QUOTATION = "line_quotation"
    BLOCK_QUOTATION = "block_quotation"
    INLINE_QUOTATION = "inline_quotation"


class Feature:
    JSON = "json"
    CUT_OFF = "cut-off"
    INNER_QUOTES = "inner-quotes"
    UNQUOTED_TEXT = "unquoted-text"


class RuleId:
    CUT_OFF = "cut-off"
    MISSING_QUOTE_OR_CUT = "missing-quote-or-cut"
    MISSING_BRACKET = "missing-bracket"
    SURPLUS_BRACKET = "surplus-bracket"
    INNER_QUOTE = "inner-quote"
    INNER_APOSTROPHE = "inner-apostrophe"
    FINAL_BACKSLASH = "final-backslash"
    LITERAL_BACKSLASH = "literal-backslash"
    NEEDLESS_ESCAPE = "needless-escape"
    DOUBTFUL_ESCAPE = "doubtful-escape"
    TRAILING_COMMA = "trailing-comma"
    ELLIPSIS = "ellipsis"
    MISSING_QUOTE = "missing-quote"
    NON_FINITE = "non-finite"
    PYTHON_NON_FINITE = "python-non-finite"
    UNQUOTED_TEXT = "unquoted-text"


def listed(table: type) -> set[str]:
    return {name for field, name in vars(table).items() if field.isupper()}
