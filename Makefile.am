ARFLAGS = cr
AM_CPPFLAGS = -I$(top_srcdir)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wundef -Wvla \
	$(REQUIRED_CFLAGS) $(ELFUTILS_CFLAGS) $(EXPAT_CFLAGS) $(JANSSON_CFLAGS) $(MICROHTTPD_CFLAGS) \
	$(CMOCKA_CFLAGS) $(LTO_CFLAGS)
AM_LDFLAGS = $(NO_LTO_LDFLAGS)
SYSTEM_LIBS = $(REQUIRED_LIBS) $(ELFUTILS_LIBS) $(EXPAT_LIBS) $(JANSSON_LIBS) $(MICROHTTPD_LIBS)

bin_PROGRAMS = pmutop
pmutop_SOURCES = src/main.c
pmutop_LDFLAGS = $(LTO_CFLAGS)
pmutop_LDADD = libpmutop.a $(SYSTEM_LIBS)

include transport/probe/sources.am

# All but main, so that the tests link what the program does.
noinst_LIBRARIES = libpmutop.a
libpmutop_a_SOURCES = \
	src/arguments.c src/arguments.h \
	src/base/alloc.c src/base/alloc.h \
	src/base/buffer.c src/base/buffer.h \
	src/base/bytes.h \
	src/base/chunk.h \
	src/base/error.c src/base/error.h \
	src/base/event.h \
	src/base/map.c src/base/map.h \
	src/base/number.c src/base/number.h \
	src/base/ring.h \
	src/base/settings.c src/base/settings.h \
	src/base/symbols.c src/base/symbols.h \
	src/base/text.c src/base/text.h \
	src/baseline.c src/baseline.h \
	src/decode/armnn/armnn_format.c \
	src/decode/armnn/graph.c src/decode/armnn/graph.h \
	src/decode/armnn/timeline.c src/decode/armnn/timeline.h \
	src/decode/channel.c src/decode/channel.h \
	src/decode/console/console.c src/decode/console/console.h \
	src/decode/console/console_format.c src/decode/console/console_format.h \
	src/decode/console/context_grammar.c \
	src/decode/console/grammar.h \
	src/decode/console/lines.c src/decode/console/lines.h \
	src/decode/console/operators.c src/decode/console/operators.h \
	src/decode/console/pattern.c src/decode/console/pattern.h \
	src/decode/console/report.c src/decode/console/report.h \
	src/decode/console/report_grammar.c \
	src/decode/decoder.c src/decode/decoder.h \
	src/decode/ethosu/ethosu.c src/decode/ethosu/ethosu.h \
	src/decode/ethosu/network.c src/decode/ethosu/network.h \
	src/decode/ethosu/numbering.c src/decode/ethosu/numbering.h \
	src/decode/ethosu/pair_learner.c src/decode/ethosu/pair_learner.h \
	src/decode/ethosu/pairs.c src/decode/ethosu/pairs.h \
	src/decode/ethosu/status.c src/decode/ethosu/status.h \
	src/decode/evr/aligner.c src/decode/evr/aligner.h \
	src/decode/evr/assembler.c src/decode/evr/assembler.h \
	src/decode/evr/evr_format.c \
	src/decode/evr/heap_events.c src/decode/evr/heap_events.h \
	src/decode/evr/log_format.c \
	src/decode/evr/messages.c src/decode/evr/messages.h \
	src/decode/evr/recorder.c src/decode/evr/recorder.h \
	src/decode/evr/timebase.c src/decode/evr/timebase.h \
	src/decode/evr/timers.c src/decode/evr/timers.h \
	src/decode/feed.c src/decode/feed.h \
	src/decode/format.c src/decode/format.h \
	src/decode/irm/irm_format.c \
	src/decode/irm/irm_report.c src/decode/irm/irm_report.h \
	src/decode/setup.c src/decode/setup.h \
	src/decode/swo/dwt.c src/decode/swo/dwt.h \
	src/decode/swo/itm_format.c \
	src/decode/swo/itm_packets.c src/decode/swo/itm_packets.h \
	src/decode/swo/itm_words.h \
	src/decode/swo/oflow_format.c \
	src/decode/swo/tpiu_format.c \
	src/engine.c src/engine.h \
	src/exit_status.h \
	src/export/counters_table.c \
	src/export/events_table.c \
	src/export/exposition.c src/export/exposition.h \
	src/export/gate.c src/export/gate.h \
	src/export/inferences_table.c \
	src/export/layers_table.c \
	src/export/output.c src/export/output.h \
	src/export/prometheus.c src/export/prometheus.h \
	src/export/row.c src/export/row.h \
	src/export/samples_table.c \
	src/export/spans_table.c \
	src/export/summary_table.c \
	src/export/table.c src/export/table.h \
	src/export/trace.c src/export/trace.h \
	src/export/wide.c src/export/wide.h \
	src/firmware/csv_table.c src/firmware/csv_table.h \
	src/firmware/elf_file.c src/firmware/elf_file.h \
	src/firmware/pmu_events.c src/firmware/pmu_events.h \
	src/firmware/pmu_tables.c \
	src/firmware/vela.c src/firmware/vela.h \
	src/firmware/vela_xml.c src/firmware/vela_xml.h \
	src/input.c src/input.h \
	src/messages.c src/messages.h \
	src/model/analysis.c src/model/analysis.h \
	src/model/board.h \
	src/model/diagnosis.c src/model/diagnosis.h \
	src/model/history.c src/model/history.h \
	src/model/inferences.c src/model/inferences.h \
	src/model/journal.c src/model/journal.h \
	src/model/layers.c src/model/layers.h \
	src/model/model.c src/model/model.h \
	src/model/spans.c src/model/spans.h \
	src/model/stats.c src/model/stats.h \
	src/model/summary.c src/model/summary.h \
	src/option_table.c src/option_table.h \
	src/options.c src/options.h \
	src/read_file.c src/read_file.h \
	src/run.h \
	src/run_headless.c \
	src/run_on_screen.c \
	src/side_outputs.c src/side_outputs.h \
	src/signals.c src/signals.h \
	src/source.c src/source.h \
	src/source_plan.c src/source_plan.h \
	src/survey.h \
	src/wire/armnn_packet.c src/wire/armnn_packet.h \
	src/wire/message.c src/wire/message.h \
	src/wire/ring_record.h \
	transport/armnn.c \
	transport/ats.c transport/ats.h \
	transport/capture.c transport/capture.h \
	transport/demo.c \
	transport/file.c \
	transport/host.c transport/host.h \
	transport/irm.c \
	transport/link.c transport/link.h \
	transport/net.c transport/net.h \
	transport/period.h \
	transport/serial.c transport/serial.h \
	transport/serial_baud.c \
	transport/simboard.c transport/simboard.h \
	transport/tcp.c \
	transport/transport.c transport/transport.h \
	ui/actions.c ui/actions.h \
	ui/canvas.c ui/canvas.h \
	ui/clock.c ui/clock.h \
	ui/console_view.c \
	ui/counters_view.c \
	ui/events_view.c \
	ui/frame.c ui/frame.h \
	ui/help_view.c \
	ui/inferences_view.c \
	ui/layers_view.c \
	ui/layout.c ui/layout.h \
	ui/list.c ui/list.h \
	ui/metric_list.c ui/metric_list.h \
	ui/overview.c \
	ui/panes.c ui/panes.h \
	ui/plot.c ui/plot.h \
	ui/scene.h \
	ui/sources_view.c \
	ui/terminal.c ui/terminal.h \
	ui/timeline_view.c \
	ui/ui.c ui/ui.h \
	ui/view.h \
	$(PROBE_SOURCES)

SCVD_SOURCES = \
	src/firmware/scvd/document.c src/firmware/scvd/document.h \
	src/firmware/scvd/evaluate.c \
	src/firmware/scvd/expression.h \
	src/firmware/scvd/format.c src/firmware/scvd/format.h \
	src/firmware/scvd/lexer.c src/firmware/scvd/lexer.h \
	src/firmware/scvd/parse.c \
	src/firmware/scvd/render.c \
	src/firmware/scvd/scvd.c src/firmware/scvd/scvd.h \
	src/firmware/scvd/types.c src/firmware/scvd/types.h \
	src/firmware/scvd/value.c src/firmware/scvd/value.h

if HAVE_EXPAT
libpmutop_a_SOURCES += $(SCVD_SOURCES)
endif

dist_man_MANS = man/pmutop.1

dist_doc_DATA = \
	README.md \
	docs/architecture.md \
	docs/capture-format.md \
	docs/exports.md \
	docs/firmware.md \
	docs/formats.md \
	docs/performance.md \
	docs/probes.md \
	docs/scvd.md \
	docs/slow-model.md \
	docs/testing.md

firmwaredir = $(pkgdatadir)/target
dist_firmware_DATA = transport/target/pmutop_target.c transport/target/pmutop_target.h
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = man/completions/pmutop
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = man/completions/_pmutop

EXTRA_DIST = LICENSE bootstrap .ci/deb tests/data tests/peers tests/fuzz/corpus \
	tests/fuzz/make_corpus.py tests/fuzz/run tests/bench/bench.py tests/count \
	tests/e2e/console_samples.py tests/e2e/harness.py tests/e2e/terminal.py tests/e2e/wire.py \
	$(END_TO_END_TESTS) $(PROBE_TEST_FILES)

# Tests

LDADD = libpmutop.a $(SYSTEM_LIBS) $(CMOCKA_LIBS)
check_PROGRAMS =
TESTS = $(check_PROGRAMS)

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/test_base tests/unit/test_corpus tests/unit/test_itm \
	tests/unit/test_layout tests/unit/test_model tests/unit/test_properties \
	tests/unit/test_target
if HAVE_EXPAT
check_PROGRAMS += tests/unit/test_scvd
endif
endif

TEST_SUPPORT = tests/unit/support.c tests/unit/support.h
FUZZ_TARGET_SOURCES = tests/fuzz/targets.c tests/fuzz/targets.h
tests_unit_test_base_SOURCES = tests/unit/test_base.c $(TEST_SUPPORT)
tests_unit_test_layout_SOURCES = tests/unit/test_layout.c $(TEST_SUPPORT)
tests_unit_test_model_SOURCES = tests/unit/test_model.c $(TEST_SUPPORT)
tests_unit_test_corpus_SOURCES = tests/unit/test_corpus.c $(TEST_SUPPORT) $(FUZZ_TARGET_SOURCES) \
	tests/fuzz/fuzz_probe.c
tests_unit_test_itm_SOURCES = tests/unit/test_itm.c $(TEST_SUPPORT)
tests_unit_test_properties_SOURCES = tests/unit/test_properties.c $(TEST_SUPPORT)
tests_unit_test_target_SOURCES = tests/unit/test_target.c $(dist_firmware_DATA)

END_TO_END_TESTS = \
	tests/e2e/test_armnn.py \
	tests/e2e/test_capture.py \
	tests/e2e/test_command_line.py \
	tests/e2e/test_console.py \
	tests/e2e/test_ethosu.py \
	tests/e2e/test_event_recorder.py \
	tests/e2e/test_exports.py \
	tests/e2e/test_firmware.py \
	tests/e2e/test_gate.py \
	tests/e2e/test_irm.py \
	tests/e2e/test_layers.py \
	tests/e2e/test_links.py \
	tests/e2e/test_probe_elf.py \
	tests/e2e/test_probe_gdb.py \
	tests/e2e/test_probe_mem.py \
	tests/e2e/test_probe_openocd.py \
	tests/e2e/test_screen.py \
	tests/e2e/test_swo.py

if HAVE_PYTHON
TESTS += $(END_TO_END_TESTS)
endif

TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP PMUTOP_BUILD='$(abs_builddir)' \
	PMUTOP_SHARED="$${PMUTOP_SHARED:-$(abs_top_srcdir)/../shared}";

EXTRA_PROGRAMS = tests/fuzz/fuzzer tests/fuzz/probe_fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/libfuzzer.c $(FUZZ_TARGET_SOURCES)
tests_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_probe_fuzzer_SOURCES = tests/fuzz/fuzz_probe.c
tests_fuzz_probe_fuzzer_LDFLAGS = -fsanitize=fuzzer

.PHONY: bench deb fuzz

bench: pmutop$(EXEEXT)
	PMUTOP_BUILD='$(abs_builddir)' $(PYTHON) -B $(srcdir)/tests/bench/bench.py $(BENCHMARKS)

fuzz:
	$(srcdir)/tests/fuzz/run

deb: dist
	$(srcdir)/.ci/deb $(distdir).tar.gz $(VERSION)

clean-local:
	rm -rf fuzz-build
