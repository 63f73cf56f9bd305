"""The playground's routes. They answer only this machine's own page."""

from __future__ import annotations

import json
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from almostjson.dialect import Dialect
from almostjson.playground.question import Question
from almostjson.playground.reference import setup_for
from almostjson.playground.worker import Worker

MOST_BYTES = 1_000_000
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
        return _json(setup_for(dialect))

    @app.post("/api/repair")
    def repair() -> Response:
        try:
            question = Question.from_json(request.get_json(), dialect)
        except (ValueError, RecursionError) as error:
            abort(400, str(error))
        return _json(worker.answer(question))

    return app


def _json(body: Any, status: int = 200) -> Response:
    return Response(json.dumps(body), status, {"Cache-Control": "no-store"}, mimetype="application/json")
