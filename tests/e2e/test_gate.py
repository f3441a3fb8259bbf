"""--limit and --baseline."""

import harness
from console_samples import KIT, TFLM
from harness import DATA, SHARED


class Gate(harness.Case):
    def setUp(self):
        super().setUp()
        self.write("old.log", KIT)
        self.write("new.log", KIT.replace("90500", "99550"))

    def test_limits(self):
        for limit, status in [("cycles=90500", 0), ("cycles=90499", 3), ("npu/NPU_ACTIVE=89k", 3),
                              ("duration=3ms", 0), ("inference/duration=0.0029", 3),
                              ("arena/heap_used=64KiB", 3), ("heap_used=1M", 0),
                              ("MAC_ACTIVE=1G", 1), ("heap0/heap_used=1M", 1), ("cycles", 2), ("cycles=x", 2)]:
            with self.subTest(limit):
                self.run_pmutop("--limit", limit, "old.log", status=status)
        self.run_pmutop("--limit", "cycles=1G", "--limit", "NPU_IDLE=1", "old.log", status=3)
        self.assertIn("did you mean 'cycles'", self.run_pmutop("--limit", "cylces=1", "old.log", status=1).stderr)

    def test_a_limit_holds_for_an_inference_not_a_sample(self):
        self.run_pmutop("--limit", "cycles=9M", DATA / "block-u55.bin", status=3)
        self.run_pmutop("--limit", "cycles=11M", DATA / "block-u55.bin")
        self.run_pmutop("--limit", "cycles=11M", "-", stdin=(DATA / "block-u55.bin").read_bytes()[:800], status=1)

    def test_tolerance(self):
        done = self.run_pmutop("--baseline", "old.log", "--tolerance", "9.9", "new.log", status=3)
        self.assertRegex(done.stderr, r"inference/cycles +90500 +99550 +\+10\.0 %  FAIL")
        self.run_pmutop("--baseline", "old.log", "--tolerance", "10.1%", "new.log")
        self.run_pmutop("--baseline", "new.log", "old.log")

    def test_beats_duration_and_heap_are_gated_too(self):
        for old, new in [("21000", "21001"), ("3 milli", "4 milli"), ("70000", "70004")]:
            self.run_pmutop("--baseline", "old.log", self.write("x.log", KIT.replace(old, new)), status=3)

    def test_a_saved_summary_or_capture_is_a_baseline(self):
        source = DATA / "block-u55.bin"
        csv = self.run_pmutop("--dump=summary", "--record", "a.cap", source).stdout
        saved = ["a.cap", self.write("a.csv", csv), self.write("b.csv", csv.replace("\n", "\r\n").encode("utf-16")),
                 self.write("c.csv", "Run 7\n" + csv.replace(",", ";").replace(".", ","))]
        if harness.has_feature("HAVE_JANSSON"):
            saved.append(self.write("a.json", self.run_pmutop("--dump=summary", "--json", source).stdout))
        for baseline in saved:
            self.assertIn("ok: 0 of 4 gated", self.run_pmutop("--baseline", baseline, source).stderr)
        self.assertIn("cut short", self.run_pmutop("--baseline", self.write("d.csv", csv[:600]), source, status=1).stderr)

    def test_layers_are_compared(self):
        self.write("a.csv", self.run_pmutop("--dump=summary", self.write("a.log", KIT + TFLM)).stdout)
        done = self.run_pmutop("--baseline", "a.csv", self.write("b.log", KIT + TFLM.replace("300", "450")))
        self.assertRegex(done.stderr, r"layer/2:CONV_2D/cpu_cycles +300 +450 +\+50\.0 %")

    def test_another_npu_is_warned_of(self):
        done = self.run_pmutop("--baseline", DATA / "block-u55.bin", DATA / "block-u85.bin", status=3)
        self.assertIn("differ in NPU", done.stderr)

    def test_no_data_is_never_a_pass(self):
        for run in ["", "hello\n", KIT[:KIT.index("INFO - NPU IDLE")], TFLM]:
            self.write("x.log", run)
            self.run_pmutop("--baseline", "old.log", "x.log", status=1)
            self.run_pmutop("--limit", "cycles=1G", "x.log", status=1)
        self.run_pmutop("--baseline", self.write("x.log", "hello\n"), "old.log", status=1)
        self.run_pmutop("--baseline", "missing.log", "old.log", status=1)

    @harness.needs_shared
    def test_the_real_regression(self):
        done = self.run_pmutop("--baseline", SHARED / "console/mlek-u85-fvp-fast.log",
                               SHARED / "console/mlek-u85-fvp-slow.log", status=3)
        self.assertRegex(done.stderr, r"inference/cycles .*\+51\.5 %")
        self.assertEqual([line.split()[-2] for line in done.stderr.splitlines() if "_BEAT_" in line], ["+0.0"] * 4)


harness.main()
