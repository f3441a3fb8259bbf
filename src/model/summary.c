#include "config.h"

#include "src/model/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct visitor {
	void (*visit)(void *context, const struct summary_row *row);
	void *context;
};

static struct summary_row empty_row(const char *scope, const char *metric, const char *unit)
{
	return (struct summary_row){ scope, metric, unit, NAN, NAN,   NAN, NAN,
				     NAN,   NAN,    NAN,  NAN, false, 0,   false };
}

static void describe(struct summary_row *row, const struct stats *stats, double multiplier)
{
	row->samples = (double)stats->count;
	if (stats->count == 0)
		return;
	stats_percentiles(stats, &row->p50, &row->p99);
	row->p50 *= multiplier;
	row->p99 *= multiplier;
	row->min = (multiplier < 0 ? stats->max : stats->min) * multiplier;
	row->max = (multiplier < 0 ? stats->min : stats->max) * multiplier;
	row->mean = stats_mean(stats) * multiplier;
	row->last = stats->last * multiplier;
}

static void visit_metric(const struct visitor *visitor, const struct metric *metric)
{
	const struct counter *counter = metric->counter;
	struct summary_row row = empty_row(counter->scope, counter->name, counter->unit);

	if (counter->kind != COUNTER_TALLY) {
		if (metric->samples == 0)
			return;
		describe(&row, &metric->stats, counter->multiplier);
		row.samples = (double)metric->samples;
	}
	row.is_level = counter->kind == COUNTER_LEVEL;
	row.total = metric_total(metric);
	row.has_exact_total = !isnan(row.total) && counter->multiplier == 1;
	row.exact_total = metric->total;
	visitor->visit(visitor->context, &row);
}

static void visit_stats(const struct visitor *visitor, struct summary_row row,
			const struct stats *stats)
{
	describe(&row, stats, 1);
	/* Shares and rates do not add up. */
	if (strcmp(row.unit, "%") != 0 && !strchr(row.unit, '/'))
		row.total = stats->sum;
	visitor->visit(visitor->context, &row);
}

static void visit_layer(const struct visitor *visitor, const struct layer_entry *entry)
{
	const struct layer_total *cost = NULL;
	char scope[2 * NAME_SIZE_MAX + 32];

	if (layer_cost(entry, &cost) == MEASURE_NONE || entry->layer->number < 0)
		return;
	const bool is_named_by_type = !entry->layer->name[0] || strcmp(cost->name, "duration") != 0;

	snprintf(scope, sizeof(scope), "layer/%" PRId64 ":%s", entry->layer->number,
		 is_named_by_type ? entry->layer->type : entry->layer->name);

	struct summary_row row = empty_row(scope, cost->name, cost->unit);

	row.samples = (double)cost->runs;
	row.total = cost->total;
	row.mean = cost->total / (double)cost->runs;
	visitor->visit(visitor->context, &row);
}

static void visit_link(const struct visitor *visitor, const struct link_health *link)
{
	const struct {
		const char *name, *unit;
		uint64_t total;
	} rows[] = {
		{ "bytes", "bytes", link->bytes },    { "events", "", link->events },
		{ "lost", "", link->lost },           { "damaged", "", link->damaged },
		{ "overflows", "", link->overflows }, { "restarts", "", link->restarts },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct summary_row row = empty_row("link", rows[i].name, rows[i].unit);

		row.total = (double)rows[i].total;
		row.has_exact_total = true;
		row.exact_total = rows[i].total;
		visitor->visit(visitor->context, &row);
	}
}

static void visit_fact(const struct visitor *visitor, const char *name, const char *unit,
		       double value)
{
	struct summary_row row = empty_row("target", name, unit);

	row.last = value;
	if (value > 0)
		visitor->visit(visitor->context, &row);
}

void summary_each(const struct model *model,
		  void (*visit)(void *context, const struct summary_row *row), void *context)
{
	const struct visitor visitor = { visit, context };

	for (size_t i = 0; i < model->metric_count; i++)
		visit_metric(&visitor, &model->metrics[i]);
	for (size_t i = 0; i < model->inferences.metric_count; i++) {
		const struct inference_metric *metric = &model->inferences.metrics[i];

		visit_stats(&visitor, empty_row("inference", metric->name, metric->unit),
			    &metric->stats);
	}
	for (size_t i = 0; i < model->layers.count; i++)
		visit_layer(&visitor, &model->layers.entries[i]);
	for (size_t i = 0; i < model->spans.timer_count; i++)
		visit_stats(&visitor, empty_row("timer", model->spans.timers[i].name, "s"),
			    &model->spans.timers[i].seconds);
	visit_fact(&visitor, "ethos_u", "", model->facts.npu);
	visit_fact(&visitor, "macs", "MACs/cycle", model->facts.macs);
	visit_fact(&visitor, "npu_clock", "Hz", model->facts.npu_hz);
	visit_link(&visitor, &model->link);
}
