"""A local stand-in for OpenAI's chat completions, for the official client to talk to."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import openai


def completion(kind, **choice):
    return {"id": "1", "object": kind, "created": 0, "model": "mock", "choices": [{"index": 0, **choice}]}


def chunk(delta, finish_reason=None):
    return completion("chat.completion.chunk", delta=delta, finish_reason=finish_reason)


class Completions(BaseHTTPRequestHandler):
    """Answers each request with the server's next message and finish reason. Content may come in parts."""

    def do_POST(self):
        assert self.path == "/v1/chat/completions"
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        message, finish_reason = next(self.server.replies)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        if not request.get("stream"):
            whole = completion(
                "chat.completion", message={"role": "assistant", **message}, finish_reason=finish_reason
            )
            self.wfile.write(json.dumps(whole).encode())
            return
        self.send_event(json.dumps(chunk({"role": "assistant"})))
        for text in [message["content"]] if isinstance(message["content"], str) else message["content"]:
            for at in range(0, len(text), 3):
                self.send_event(json.dumps(chunk({"content": text[at : at + 3]})))
        for data in (
            json.dumps(chunk({}, finish_reason)),
            json.dumps({**chunk({}), "choices": []}),
            "[DONE]",
        ):
            self.send_event(data)

    def send_event(self, data):
        self.wfile.write(f"data: {data}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(*replies):
    """The official client, and the requests that it has made."""
    with HTTPServer(("127.0.0.1", 0), Completions) as server:
        server.replies, server.requests = iter(replies), []
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        url, direct = f"http://127.0.0.1:{server.server_port}/v1", openai.DefaultHttpxClient(trust_env=False)
        try:
            with openai.OpenAI(base_url=url, api_key="none", http_client=direct, max_retries=0) as client:
                yield client, server.requests
        finally:
            server.shutdown()
            thread.join()
