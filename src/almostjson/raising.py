"""Raising an error that can leave its process."""

from typing import NoReturn


def raise_alone(error: Exception) -> NoReturn:
    """`from None` only hides the error being handled. Dask pickles that one too, and Lark's cannot be."""
    try:
        raise error from None
    finally:
        error.__context__ = None
