"""Options, the configuration file, messages, completion and the manual."""

import os
import random
import re
import subprocess

import harness
from harness import DATA, ROOT, pick

PAIRS = DATA / "pairs-21.05.bin"


class CommandLine(harness.Case):
    def test_usage_errors_name_the_remedy(self):
        for arguments, words in [
                (["--fromat", "itm"], "did you mean '--format'"), (["--format", "itn"], "did you mean 'itm'"),
                (["--dump=sumary"], "did you mean 'summary'"), (["--dump", "events"], "--dump=events"),
                (["--npu", "u56"], "did you mean 'u55'"), (["--npu", "u55-100"], "power of two"),
                (["--map", "1=NPU_ACTVE"], "did you mean 'NPU_ACTIVE'"), (["--map", "1=ignor"], "did you mean 'ignore'"),
                (["--map", "0x10000=pmu"], "0xFFFF"), (["--events", "MAC_ACTIV"], "did you mean 'MAC_ACTIVE'"),
                (["--clock", "fast"], "400MHz"), (["--duration", "-1"], "from 0.001"), (["--json=1"], "takes no value"),
                (["--bandwidth", "ddr=1"], "flash=500M"), (["tcp:nowhere"], "HOST:PORT"), (["-x"], "unknown option '-x'"),
                (["/dev/ttyNone@fast"], "baud"), (["--wide", "--dump=events"], "samples table only"),
                (["demo"], "two sources"), (["--tolerance", "5"], "--baseline"), (["--clock"], "needs a value")]:
            with self.subTest(arguments):
                done = self.run_pmutop("demo", *arguments, status=2)
                self.assertIn(words, done.stderr)
                self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1))

    def test_bad_sources_get_one_message(self):
        for source, words in [
                ("missing.bin", "No such file"), ("dmeo", "did you mean 'demo'"), (".", "directory"),
                ("/dev/ttyNone@9600", "plug the board in"), (self.write("empty", ""), "it is empty"),
                (self.write("noise", random.Random(2).randbytes(50000)), "--format"),
                (self.write("zeros", bytes(5000)), "no valid frame"), (self.write("text", "Dear diary\n"), "no whole report")]:
            with self.subTest(source):
                message = self.run_pmutop(source, status=1).stderr
                self.assertRegex(message, rf"\Apmutop: {re.escape(str(source))}: .*{words}.*\n\Z")

    def test_no_source_prints_the_usage_and_the_ports(self):
        self.assertRegex(self.run_pmutop(status=2).stderr, r"(?s)Usage: pmutop.*Serial ports:")

    def test_an_existing_file_wins(self):
        for name in ["demo", "a=b", "x@9600", "tcp:1"]:
            self.write(name, (DATA / "lengths.log").read_bytes())
            self.assertEqual(pick(self.table("events", name), "source"), [(name,)] * 65)

    def test_output_file(self):
        self.assertEqual(self.run_pmutop("-o", "out.csv", PAIRS).stdout, "")
        self.assertEqual(len(harness.read_csv(self.folder / "out.csv")), 1684)
        self.run_pmutop("-o", "out.csv", "out.csv", status=2)

    def test_progress_shows_on_a_terminal(self):
        master, slave = os.openpty()
        self.addCleanup(os.close, master)
        big = self.write("big.bin", (DATA / "block-u55.bin").read_bytes() * 400)
        with subprocess.Popen([harness.PMUTOP, big], stdout=subprocess.PIPE, stderr=slave, env=self.environment) as pmutop:
            os.set_blocking(master, False)
            shown = []

            def read_slowly():
                pmutop.stdout.read(200000)
                try:
                    shown.append(os.read(master, 999))
                except BlockingIOError:
                    pass
                return re.search(rb"pmutop: +\d+% read", b"".join(shown))

            harness.wait_for(read_slowly, "the progress line")
            pmutop.stdout.close()
        os.close(slave)


class Configuration(harness.Case):
    def fourth_counter(self, *arguments):
        return self.table("counters", *arguments)[3]["metric"]

    def test_places_in_order_and_the_command_line_last(self):
        self.write("config/pmutop/pmutop.conf", "npu = u55-21.05\n")
        self.assertEqual(self.fourth_counter(PAIRS), "AXI1_RD_DATA_BEAT_RECEIVED")
        self.write("pmutop.conf", "# ours\r\n--npu u85  # the new board\r\njson = no\r\n".encode("utf-8-sig"))
        self.assertEqual(self.fourth_counter(PAIRS), "WD_TRANS_WB3")
        self.assertEqual(self.fourth_counter("--npu", "u55", PAIRS), "AXI_LATENCY_64")
        self.assertEqual(self.fourth_counter("--config", self.write("other", 'npu="u55"'), PAIRS), "AXI_LATENCY_64")

    def test_sources_and_their_options(self):
        self.write("pmutop.conf", f"source = old={PAIRS}\nnpu = old:u55-21.05\n")
        self.assertEqual(self.fourth_counter(), "AXI1_RD_DATA_BEAT_RECEIVED")
        self.assertEqual(self.fourth_counter(PAIRS), "AXI_LATENCY_64")

    def test_errors_name_the_line(self):
        self.write("pmutop.conf", "\nclok = 1M\n")
        self.assertIn("pmutop.conf:2: unknown option 'clok' (did you mean 'clock'?)", self.run_pmutop("demo", status=2).stderr)


class Manual(harness.Case):
    def options(self):
        return set(re.findall(r"^  (?:-., )?--([a-z-]+)", self.run_pmutop("--help").stdout, re.M))

    def test_help_manual_and_completions_list_the_same_options(self):
        manual = (ROOT / "man/pmutop.1").read_text()
        self.assertGreater(len(self.options()), 30)
        self.assertEqual(set(re.findall(r"^\.It Fl (?:. , Fl )?-([a-z-]+)", manual, re.M)), self.options())
        self.assertEqual(set(re.findall(r"--([a-z][a-z-]+)", (ROOT / "man/completions/_pmutop").read_text())), self.options())

    @harness.needs_programs("mandoc")
    def test_the_manual_is_clean(self):
        done = subprocess.run(["mandoc", "-Tlint", "-Wwarning", ROOT / "man/pmutop.1"], capture_output=True, text=True)
        self.assertEqual(done.stdout + done.stderr, "")

    @harness.needs_programs("bash", "zsh")
    def test_completion(self):
        def complete(*words):
            script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pmutop; echo "${COMPREPLY[@]}"'
            return subprocess.run(["bash", "-c", script, ROOT / "man/completions/pmutop", harness.PMUTOP, *words],
                                  capture_output=True, text=True, cwd=self.folder).stdout.split()

        self.assertEqual({word[2:] for word in complete("--")}, self.options())
        self.assertEqual(complete("--dump", "=", "s"), ["samples", "summary", "spans"])
        self.assertEqual(complete("--format", "e"), ["evr", "evr-log"])
        self.assertEqual(complete("--events", "CYCLE,NPU_A"), ["CYCLE,NPU_ACTIVE"])
        self.assertEqual(complete("de"), ["demo"])
        subprocess.run(["zsh", "-n", ROOT / "man/completions/_pmutop"], check=True)


harness.main()
