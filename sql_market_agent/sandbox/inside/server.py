"""The fork server. Standard input is a socket, on which each request brings a new child's connection."""

import gc
import os
import signal
import socket
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from sql_market_agent.sandbox.inside.boundary import confine
from sql_market_agent.sandbox.inside.cells import Notebook
from sql_market_agent.sandbox.libraries import library_folders
from sql_market_agent.sandbox.messages import Cell, Grid, Ready

CONNECTION = 3

# It does what a first cell would otherwise wait for: late imports, fonts and validators.
WARM_UP = Cell(
    code="days.set_index('day').plot(title='Warm')\nprint(days)\ndays.describe()",
    inputs={"days": Grid(columns=("day", "value"), rows=(("2020-01-02", 1.0), ("2020-01-07", 2.0)))},
)


def serve() -> None:
    folders = library_folders()
    Notebook().run(Cell.model_validate_json(WARM_UP.model_dump_json())).model_dump_json()
    gc.freeze()  # or each child's collector would copy the pages that they share
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=0)
    try:
        while connections := socket.recv_fds(requests, 1, 1)[1]:
            with suppress(BlockingIOError):  # no room for a process: the closed connection tells the asker
                if os.fork() == 0:
                    _be_child(connections[0], folders)
            os.close(connections[0])
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)  # our own group: this server and its children


def _be_child(connection: int, folders: list[Path]) -> NoReturn:
    try:
        os.dup2(connection, CONNECTION)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.closerange(CONNECTION + 1, 1024)
        problem = confine(folders)
        with open(CONNECTION, "rb") as cells, open(CONNECTION, "wb", closefd=False) as replies:
            replies.write(Ready(pid=os.getpid(), problem=problem).model_dump_json().encode() + b"\n")
            replies.flush()
            notebook = Notebook()
            for line in () if problem else cells:
                replies.write(notebook.run(Cell.model_validate_json(line)).model_dump_json().encode() + b"\n")
                replies.flush()
    finally:
        os._exit(0)
