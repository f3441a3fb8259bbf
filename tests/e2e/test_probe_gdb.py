#!/usr/bin/env python3
"""GDB servers of each habit, and their failures, played by a mock."""

import os
import queue
import signal
import socket

import harness
from probe_gdb_server import GdbServer, frame, run_length_encoded
from probe_target import INFO, ProbeCase

HALTING_NOTE = "each poll halts it"


class Gdb(ProbeCase):
    def attach(self, kind, **habits):
        self.board = self.target().boot().count(5)
        self.server = GdbServer(self, self.board, kind, **habits)
        self.process = self.watch(self.server.source, "--evr-info", hex(INFO))
        self.wait_for_number(self.process, 4)

    def check_left_running(self, connections=1):
        harness.wait_for(lambda: self.server.finished == connections, "the connection to end")
        self.assertTrue(self.server.is_running)

    def check_follows(self, connections=1):
        self.feed(self.process, self.board, 4, 30)
        self.finish(self.process, range(125))
        self.check_left_running(connections)

    def check_never_halts(self):
        self.check_follows()
        self.assertEqual(self.server.halts, 1)
        self.assertNotIn(HALTING_NOTE, self.process.stderr)

    def test_non_stop(self):
        self.attach("non-stop", features="PacketSize=100;QStartNoAckMode+")
        self.check_never_halts()
        self.assertEqual(self.server.largest_read, 124)

    def test_monitor_go(self):
        self.attach("j-link", features="")
        self.check_never_halts()
        self.assertEqual(self.server.largest_read, 256)

    def test_monitor_go_that_does_nothing(self):
        self.attach("deaf")
        self.check_follows()
        self.assertIn(HALTING_NOTE, self.process.stderr)

    def test_halting_with_run_length_encoding_and_short_replies(self):
        self.attach("halting", encode=run_length_encoded, reply_size=22)
        self.check_follows()
        self.assertEqual(self.process.stderr.count(HALTING_NOTE), 1)

    def test_damaged_reply_is_asked_for_again(self):
        self.attach("halting")
        self.server.mishap = lambda connection, reply: connection.sendall(b"$ff" + reply[1:])
        self.check_follows()

    def test_output_between_replies(self):
        self.attach("non-stop")
        self.server.mishap = lambda connection, reply: connection.sendall(frame(b"O6869") + reply)
        self.check_follows()

    def test_death_inside_a_packet(self):
        def die(connection, reply):
            connection.sendall(reply[:9])
            connection.shutdown(socket.SHUT_RDWR)

        self.attach("halting")
        self.server.mishap = die
        self.process.wait_for_message("closed the connection")
        self.check_follows(connections=2)

    def test_stall(self):
        self.attach("halting")
        self.server.mishap = lambda connection, reply: None
        self.process.wait_for_message("did not answer")
        self.check_follows(connections=2)

    def signal_while_halted(self, number, answers):
        def strike(connection, reply):
            self.process.popen.send_signal(number)
            if answers:
                connection.sendall(reply)

        self.attach("halting")
        self.server.mishap = strike
        status = self.process.wait()
        self.check_left_running()
        return status

    def test_sigterm_while_halted(self):
        self.assertEqual(self.signal_while_halted(signal.SIGTERM, True), 0)

    def test_sighup_while_halted(self):
        self.signal_while_halted(signal.SIGHUP, True)

    def test_sigkill_while_halted(self):
        self.assertEqual(self.signal_while_halted(signal.SIGKILL, False), -signal.SIGKILL)

    def test_signals_at_the_moment_of_connecting(self):
        self.server = GdbServer(self, self.target().boot(), "halting")
        started = queue.Queue()
        self.server.on_connection = lambda: os.kill(*started.get())
        for attempt, number in enumerate([signal.SIGKILL, signal.SIGTERM] * 3, 1):
            process = self.start("--evr-info", hex(INFO), self.server.source)
            started.put((process.popen.pid, number))
            process.wait()
            self.check_left_running(attempt)

    def test_error_leaves_the_core_running(self):
        self.server = GdbServer(self, self.target(), "halting")
        done = self.run_pmutop("--evr-info", "0x1000", self.server.source, status=1)
        self.assertIn("cannot read the target's memory at 0x00001000", done.stderr)
        self.check_left_running()

    def test_peers_that_speak_something_else(self):
        def babble(connection):
            while True:
                connection.sendall(b"$" + b"a" * 50000 + b"#00")

        for keyword, words in (("gdb", "damaged"), ("openocd", "too long")):
            with self.subTest(keyword):
                done = self.run_pmutop("--evr-info", hex(INFO),
                                       f"{keyword}:127.0.0.1:{self.serve(babble)}", status=1)
                self.assertIn(words, done.stderr)


if __name__ == "__main__":
    harness.main()
