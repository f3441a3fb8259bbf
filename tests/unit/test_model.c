#include "config.h"

#include "src/model/model.h"
#include "tests/unit/support.h"

#include <math.h>
#include <stdlib.h>

static void percentiles_are_exact_and_then_within_one_percent(void **state)
{
	struct stats stats = { 0 };
	double p50, p99;

	(void)state;
	for (int i = STATS_EXACT_MAX; i > 0; i--)
		stats_add(&stats, i, true);
	stats_percentiles(&stats, &p50, &p99);
	assert_true(p50 == 5000 && p99 == 9900);
	for (int i = STATS_EXACT_MAX + 1; i <= 1000000; i++)
		stats_add(&stats, i, true);
	stats_percentiles(&stats, &p50, &p99);
	assert_true(fabs(p50 / 500000 - 1) < 0.01 && fabs(p99 / 990000 - 1) < 0.01);
	assert_null(stats.values);
	stats_free(&stats);
}

static void a_count_is_spread_over_its_interval_and_keeps_its_peak(void **state)
{
	struct history *history = alloc_zeroed(1, sizeof(*history));

	(void)state;
	history_add_count(history, 1500 * NS_PER_MS, NS_PER_S, 1000);
	history_add_count(history, 1501 * NS_PER_MS, NS_PER_MS, 50);
	assert_float_equal(history_at(history, ZOOM_1_S, 0)->value, 500, 1e-3);
	assert_float_equal(history_at(history, ZOOM_1_S, 1)->value, 550, 1e-3);
	assert_float_equal(history_at(history, ZOOM_1_MIN, 0)->peak, 50000, 1);
	assert_null(history_at(history, ZOOM_1_S, HISTORY_BUCKETS));
	assert_float_equal(history_rate(history, 500 * NS_PER_MS, 2500 * NS_PER_MS), 525, 1e-3);
	free(history);
}

static double rise_of(int (*level_at)(int tenth))
{
	struct history *history = alloc_zeroed(1, sizeof(*history));

	for (int tenth = 0; tenth < 300; tenth++)
		history_add_level(history, tenth * 100 * NS_PER_MS, level_at(tenth));

	const double rise = history_steady_rise(history, 0, 29900 * NS_PER_MS);

	free(history);
	return rise;
}

static int leaking_under_buffers(int tenth)
{
	return 1000 + 8 * tenth + tenth % 2 * 5000;
}

static int one_step(int tenth)
{
	return tenth < 150 ? 1000 : 9000;
}

static int sawtooth(int tenth)
{
	return 1000 + tenth % 70 * 10;
}

static void only_a_steady_rise_is_a_leak(void **state)
{
	(void)state;
	assert_float_equal(rise_of(leaking_under_buffers), 80, 0.01);
	assert_true(isnan(rise_of(one_step)));
	assert_true(isnan(rise_of(sawtooth)));
}

static struct analysis analyse(const struct facts *facts, double active, const char *event,
			       double count)
{
	struct analysis analysis = { .count = 0 };

	analysis_add(&analysis, "cycles", "cycles", 100000);
	analysis_add(&analysis, "NPU_ACTIVE", "cycles", active);
	analysis_add(&analysis, event, "", count);
	analysis_complete(&analysis, facts, NAN);
	return analysis;
}

static const struct facts u55 = { .npu = NPU_U55,
				  .npu_hz = 500e6,
				  .peak_bytes_per_s[PORT_FLASH] = 500e6,
				  .sampling_cycles = 1000 };

static void each_verdict_holds_from_its_threshold_on(void **state)
{
	static const struct {
		const char *event;
		double threshold;
		enum verdict verdict;
	} cases[] = {
		{ "MAC_ACTIVE", 60000, VERDICT_MAC_BOUND },
		{ "AXI1_RD_DATA_BEAT_RECEIVED", 8750, VERDICT_FLASH_BOUND },
		{ "AXI1_RD_TRAN_REQ_STALLED", 50000, VERDICT_FLASH_BOUND },
		{ "EXT_RD_STALL_LIMIT", 50000, VERDICT_FLASH_BOUND },
		{ "AXI0_WR_DATA_BEAT_WRITTEN", 70000, VERDICT_SRAM_BOUND },
		{ "MAC_STALLED_BY_WD", 25000, VERDICT_STALLED },
		{ "CC_STALLED_ON_BLOCKDEP", 25000, VERDICT_STALLED },
		{ "AO_ACTIVE", 60000, VERDICT_OUTPUT_BOUND },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_int_equal(analyse(&u55, 100000, cases[i].event, cases[i].threshold).verdict,
				 cases[i].verdict);
		assert_int_equal(
			analyse(&u55, 100000, cases[i].event, cases[i].threshold - 1).verdict,
			VERDICT_UNCLEAR);
	}
	assert_int_equal(analyse(&u55, 49999, "MAC_ACTIVE", 49999).verdict, VERDICT_IDLE);
	assert_int_equal(analyse(&u55, 2999, "MAC_ACTIVE", 2999).verdict, VERDICT_TOO_SHORT);
}

static void figures_need_all_their_inputs(void **state)
{
	const struct analysis known = analyse(&u55, 80000, "AXI1_RD_DATA_BEAT_RECEIVED", 5000);
	const struct analysis unknown =
		analyse(&(struct facts){ 0 }, 80000, "AXI1_RD_DATA_BEAT_RECEIVED", 5000);
	const struct analysis clamped = analyse(&u55, 100000, "MAC_ACTIVE", 100020);

	(void)state;
	assert_true(analysis_figure(&known, "flash_bytes") == 40000);
	assert_true(analysis_figure(&known, "flash_bandwidth") == 200e6);
	assert_true(analysis_figure(&known, "flash_load") == 50);
	assert_true(isnan(analysis_figure(&unknown, "flash_bytes")));
	assert_true(isnan(analysis_figure(&unknown, "flash_load")));
	assert_non_null(strstr(unknown.evidence, "count MAC_ACTIVE"));
	assert_non_null(strstr(unknown.evidence, "--bandwidth --npu"));
	assert_true(analysis_figure(&clamped, "mac_busy") == 100);
}

static void a_u85s_ports_are_not_added_to_their_sum(void **state)
{
	struct analysis analysis = { .count = 0 };

	(void)state;
	analysis_add(&analysis, "SRAM_RD_DATA_BEAT_RECEIVED", "beats", 100);
	analysis_add(&analysis, "SRAM0_RD_DATA_BEAT_RECEIVED", "beats", 60);
	analysis_add(&analysis, "SRAM0_WR_DATA_BEAT_WRITTEN", "beats", 7);
	analysis_add(&analysis, "SRAM1_WR_DATA_BEAT_WRITTEN", "beats", 3);
	analysis_complete(&analysis, &(struct facts){ .npu = NPU_U85 }, NAN);
	assert_true(analysis_figure(&analysis, "sram_bytes") == 110 * 16);
}

static void outliers_stand_out_from_the_recent_spread(void **state)
{
	struct model *model = model_new("", DEPTH_TOTALS);

	(void)state;
	for (uint64_t number = 1; number <= 200; number++) {
		/* Two models alternate until 100; then one runs alone, once 30 % slower. */
		const struct figure cycles = { "cycles", "cycles",
					       number < 100    ? (double)(1000 + number % 2 * 9000)
					       : number == 170 ? 1300
							       : (double)(1000 + number % 7) };

		inferences_add(&model->inferences,
			       &(struct inference){ number, 0, 1, &cycles, 1, NAN, NULL, "" }, 1,
			       &model->facts, false);
		assert_int_equal(inferences_latest(&model->inferences)->excess > 0, number == 170);
	}
	model_free(model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_exact_and_then_within_one_percent),
		cmocka_unit_test(a_count_is_spread_over_its_interval_and_keeps_its_peak),
		cmocka_unit_test(only_a_steady_rise_is_a_leak),
		cmocka_unit_test(each_verdict_holds_from_its_threshold_on),
		cmocka_unit_test(figures_need_all_their_inputs),
		cmocka_unit_test(a_u85s_ports_are_not_added_to_their_sum),
		cmocka_unit_test(outliers_stand_out_from_the_recent_spread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
