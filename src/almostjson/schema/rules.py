"""The rewrites that a schema makes."""

from almostjson.rules import ALWAYS, Risk, Rule


def _safe(name: str, message: str) -> Rule:
    return Rule(name, Risk.SAFE, message, ALWAYS)


def _inferred(name: str, message: str) -> Rule:
    return Rule(name, Risk.INFERRED, message, ALWAYS)


STRING_TO_NUMBER = _safe("string-to-number", "the schema wants a number, with no quotes")
STRING_TO_BOOLEAN = _safe("string-to-boolean", "the schema wants true or false, with no quotes")
NUMBER_TO_STRING = _safe("number-to-string", "the schema wants a string, in quotes")
LITERAL_TO_STRING = _inferred("literal-to-string", "the schema wants a string, in quotes")
FORMATTED_NUMBER = _inferred("formatted-number", "the schema wants a plain number")
BOOLEAN_WORD = _inferred("boolean-word", "the schema wants true or false")
NULL_WORD = _inferred("null-word", "the schema wants null where there is no value")
ENUM_SPELLING = _inferred("enum-spelling", "the schema spells this value differently")
KEY_SPELLING = _inferred("key-spelling", "the schema spells this key differently")
FLATTENED_KEYS = _inferred("flattened-keys", "the schema wants nested values, not their paths as keys")
EMPTY_MEMBER = _inferred("empty-member", "the schema wants this member left out when it has no value")
ITEM_TO_LIST = _inferred("item-to-list", "the schema wants a list, even of one item")
VALUES_TO_LIST = _inferred("values-to-list", "the schema wants these values in one list")
LIST_TO_ITEM = _inferred("list-to-item", "the schema wants no list around this value")
LIST_TO_OBJECT = _inferred("list-to-object", "the schema wants this list inside an object")
WRAPPER_KEY = _inferred("wrapper-key", "the schema wants no object around this value")
OBJECT_TO_STRING = _inferred("object-to-string", "the schema wants a string, so the object became its JSON")
MOVED_BRACKET = _inferred("moved-bracket", "a closing bracket is missing, and the schema wants it here")
TEXT_BETWEEN_ITEMS = Rule(
    "text-between-items", Risk.LOSSY, "this text may say that not every value belongs in the list", ALWAYS
)
FORBIDDEN_KEY = Rule("forbidden-key", Risk.LOSSY, "the schema forbids this key", ALWAYS)
