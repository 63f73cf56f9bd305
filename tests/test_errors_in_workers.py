"""An error leaves a Dask worker whole, though tblib pickles what it is chained to."""

import io
import pickle
from types import TracebackType

import pytest
from tblib import pickling_support

import almostjson
from almostjson.dialect import extended


class DaskPickler(pickle.Pickler):
    """Pickles as Dask does, but with no lasting change to how exceptions are pickled."""

    def reducer_override(self, item):
        if isinstance(item, BaseException):
            return pickling_support.pickle_exception(item)
        if isinstance(item, TracebackType):
            return pickling_support.pickle_traceback(item)
        return NotImplemented


def sent(error):
    stream = io.BytesIO()
    DaskPickler(stream).dump(error)
    return pickle.loads(stream.getvalue())


@pytest.mark.parametrize("module", ['a "x"', 'a: "x" )', "a: " + "(" * 2000 + '"x"' + ")" * 2000], ids=len)
def test_a_mistake_in_a_module(module):
    with pytest.raises(almostjson.GrammarError) as caught:
        extended(almostjson.Dialect(), "mine.lark", module, {})
    assert str(sent(caught.value)) == str(caught.value)


@pytest.mark.parametrize("schema", [{"type": 3}, {"$ref": "#"}, {"$ref": "#/no"}, {"type": "array"}], ids=str)
def test_a_schema_that_is_faulty_or_not_met(schema):
    with pytest.raises(ValueError, match=r"schema|nested|array") as caught:
        almostjson.repair('{"x": 1}', schema=schema)
    assert str(sent(caught.value)) == str(caught.value)
