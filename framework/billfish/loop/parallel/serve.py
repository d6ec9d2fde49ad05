"""The program of a worker that `-j` starts. Its argument is its connection's file descriptor."""

import gc
import os
import pickle
import queue
import sys
import threading
from multiprocessing.connection import Connection


def serve(connection: Connection) -> None:
    # A program that a processor starts must not hold it open, which would hide this worker's death.
    os.set_inheritable(connection.fileno(), False)
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        """A worker ends with the main process, even in the middle of a batch."""
        try:
            while True:
                messages.put(connection.recv_bytes())
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    # Imports make many objects and little garbage, and there is a collection after each batch.
    gc.set_threshold(200_000)
    sys.path[:], setup = pickle.loads(messages.get())
    from billfish.loop.garbage import BatchCollector
    from billfish.loop.parallel.worker import Worker

    with BatchCollector() as collector:
        worker = Worker(setup, collector.collect)
        while True:
            outcome = worker.work(*pickle.loads(messages.get()))
            sys.stdout.flush()
            connection.send_bytes(outcome)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
