"""`almostjson playground`."""

from __future__ import annotations

from argparse import Namespace

from almostjson.cli.options import dialect_of
from almostjson.cli.output import OK, tell
from almostjson.extras import require

_HOST = "127.0.0.1"
_LAST_PORT = 65535


def run(arguments: Namespace) -> int:
    if arguments.port > _LAST_PORT:
        raise ValueError(f"--port must be at most {_LAST_PORT}")
    require("flask", "playground")
    waitress = require("waitress", "playground")
    from almostjson.playground.app import MOST_BYTES, create_app
    from almostjson.playground.worker import Worker

    with Worker() as worker:
        app = create_app(dialect_of(arguments), worker)
        try:
            server = waitress.create_server(
                app, host=_HOST, port=arguments.port, max_request_body_size=4 * MOST_BYTES
            )
        except OSError as error:
            raise ValueError(
                f"cannot listen on port {arguments.port}: {error.strerror}; try --port 0"
            ) from None
        tell(f"The playground is at http://{_HOST}:{server.effective_port}/ (Ctrl+C stops it)")
        server.run()
    return OK
