"""A GDB server in front of a probe_target.Target, with the habits and faults that a test picks."""

import re
import socket
import struct
import threading

from probe_target import BASE, SIZE

DHCSR = 0xE000EDF0


def frame(body):
    return b"$%s#%02x" % (body, sum(body) % 256)


def run_length_encoded(body):
    def shorten(run):
        repeats = len(run[0]) - 1
        return run[0] if repeats + 29 in b"#$" else b"%s*%c" % (run[1], repeats + 29)

    return re.sub(rb"(.)\1{3,97}", shorten, body)


class GdbServer:
    """
    Halts at each connection. `kind` is how it lets the core run: "halting", "non-stop", "j-link",
    or "deaf", which says OK to any monitor command and does nothing. A test may set `mishap` to a
    function (connection, framed reply) that stands in for sending the next reply to a read.
    """

    def __init__(self, case, target, kind, features="PacketSize=100", encode=bytes,
                 reply_size=SIZE):
        self.target, self.kind, self.features = target, kind, features
        self.encode, self.reply_size = encode, reply_size
        self.mishap = None
        self.on_connection = lambda: None
        self.is_running = True
        self.halts = self.finished = self.largest_read = 0
        self.listener, port = case.listen()
        self.source = f"gdb:127.0.0.1:{port}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            try:
                self.connection = self.listener.accept()[0]
            except OSError:
                return
            with self.connection:
                try:
                    self.converse()
                except OSError:
                    pass
            self.finished += 1

    def halt(self):
        if self.is_running:
            self.is_running = False
            self.halts += 1
            self.send(b"T02thread:01;")

    def send(self, body):
        self.sent = frame(body)
        self.connection.sendall(self.sent)

    def converse(self):
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.has_acks = True
        self.on_connection()
        self.halt()
        with self.connection.makefile("rb") as stream:
            while byte := stream.read(1):
                if byte == b"\x03" or (self.is_running and self.kind in ("halting", "deaf")):
                    self.halt()
                elif byte == b"-":
                    self.connection.sendall(self.sent)
                elif byte == b"$":
                    body = b"".join(iter(lambda: stream.read(1) or b"#", b"#"))
                    is_whole = frame(body).endswith(b"#" + stream.read(2))
                    if self.has_acks:
                        self.connection.sendall(b"+" if is_whole else b"-")
                    if is_whole:
                        self.answer(body.decode())

    def answer(self, request):
        if request == "qSupported":
            self.send(self.features.encode() + b";QNonStop+" * (self.kind == "non-stop"))
        elif request in ("QStartNoAckMode", "QNonStop:1"):
            self.has_acks &= request != "QStartNoAckMode"
            self.send(b"OK")
        elif request == "vCont;c" and self.kind == "non-stop":
            self.is_running = True
            self.connection.sendall(b"%Stop:T00#00")
            self.send(b"OK")
        elif request == "c":
            self.is_running = True
        elif request.startswith("qRcmd,"):
            self.is_running |= self.kind == "j-link" and request[6:] == b"go".hex()
            if self.kind not in ("j-link", "deaf"):
                self.send(b"O" + b"unknown command\n".hex().encode())
            self.send(b"OK")
        elif request[0] == "m":
            self.read(*(int(field, 16) for field in request[1:].split(",")))
        elif request[0] == "M":
            word = int.from_bytes(bytes.fromhex(request[12:]), "little")
            self.target.put(int(request[1:9], 16), word)
            self.send(b"OK")
        else:
            self.send(b"")

    def read(self, address, size):
        self.largest_read = max(self.largest_read, size)
        if address == DHCSR:
            data = struct.pack("<I", 0x01010001 if self.is_running else 0x00030003)
        elif 0 <= address - BASE <= SIZE - size:
            data = self.target.ram[address - BASE:address - BASE + min(size, self.reply_size)]
        else:
            return self.send(b"E14")
        self.sent = frame(self.encode(data.hex().encode()))
        mishap = self.mishap
        if not mishap:
            return self.connection.sendall(self.sent)
        self.mishap = None
        return mishap(self.connection, self.sent)
