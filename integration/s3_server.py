"""moto on 127.0.0.1, made as dependable as a lock needs it to be."""

import sys
import threading

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import WSGIRequestHandler, run_simple
from werkzeug.wrappers import Response

moto = DomainDispatcherApplication(create_backend_app)
turn = threading.Lock()
answered = {}


def serve(environ, respond):
    # Requests take turns, or moto can grant one lock twice.
    with turn:
        # A client that loses an answer asks again, and would then wait for its own lock.
        call = environ.get("HTTP_AMZ_SDK_INVOCATION_ID") or object()
        if call not in answered:
            answered[call] = Response.from_app(moto, environ, buffered=True)
        return answered[call](environ, respond)


class InOnePiece(WSGIRequestHandler):
    wbufsize = -1


if __name__ == "__main__":
    run_simple("127.0.0.1", int(sys.argv[1]), serve, threaded=True, request_handler=InOnePiece)
