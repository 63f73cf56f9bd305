"""The playground's routes. They answer only this machine's own page."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from almostjson.diagnosis.features import describe_features
from almostjson.dialect import NAMES, Dialect, with_modules_of
from almostjson.grammar import surface
from almostjson.grammar.modules import built_in_modules, modules_in
from almostjson.playground.report import Question
from almostjson.playground.worker import Worker

MOST_BYTES = 1_000_000
_EXAMPLES = ("ruby", "php", "lua", "mongo")
_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def create_app(dialect: Dialect, worker: Worker) -> Flask:
    """`dialect` is what the page starts with. Its modules apply to every request."""
    app = Flask(__name__)
    # Another site's name that resolves to 127.0.0.1 must not reach the page.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MOST_BYTES)

    @app.before_request
    def check_origin() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Only the playground's own page may call it.")

    @app.after_request
    def forbid_outside_requests(response: Response) -> Response:
        response.headers.update({"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff"})
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        message = (
            f"The request is larger than {MOST_BYTES:,} bytes." if error.code == 413 else error.description
        )
        return _json({"error": {"code": "request", "message": message}}, error.code or 500)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> Response:
        return _json(_setup(dialect))

    @app.post("/api/repair")
    def repair() -> Response:
        try:
            question = _question(request.get_json(), dialect)
        except (ValueError, RecursionError) as error:
            abort(400, str(error))
        return _json(worker.answer(question))

    return app


def _setup(dialect: Dialect) -> dict[str, Any]:
    """What the page knows before it asks anything: the features, and what a module may use."""
    folder = files("almostjson.grammars.examples")
    modules = (*built_in_modules().values(), *modules_in("surroundings"), *modules_in("calls"))
    return {
        "dialect": dialect.name,
        "dialects": NAMES,
        "features": describe_features(dialect),
        "names": surface.EXTENDABLE,
        "directives": surface.DIRECTIVES,
        "actions": surface.ACTIONS,
        "classes": surface.CLASSES,
        "modules": [{"file": each.file, "summary": each.summary, "text": each.text} for each in modules],
        **{name: folder.joinpath(f"{name}.lark").read_text(encoding="utf-8") for name in _EXAMPLES},
    }


def _question(body: Any, base: Dialect) -> Question:
    fields = {"dialect": base.name, "without": [], **Question._field_defaults}
    if not isinstance(body, dict) or any(
        type(body.get(name, default)) is not type(default) for name, default in fields.items()
    ):
        raise ValueError(f"The request must be an object with these fields: {', '.join(fields)}.")
    asked = {name: body.get(name, default) for name, default in fields.items()}
    dialect = with_modules_of(Dialect(asked.pop("dialect")), base)
    return Question(dialect.without(*map(str, asked.pop("without"))), **asked)


def _json(body: Any, status: int = 200) -> Response:
    return Response(json.dumps(body), status, {"Cache-Control": "no-store"}, mimetype="application/json")
