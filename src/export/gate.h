/* --limit and --baseline: whether a run may pass, and the words that say why. */
#ifndef PMUTOP_EXPORT_GATE_H
#define PMUTOP_EXPORT_GATE_H

#include "src/base/buffer.h"
#include "src/base/error.h"
#include "src/model/summary.h"

/* In rising order of weight: the worst result of a run is its result. */
enum gate_result {
	GATE_PASSED,
	GATE_BREACHED,
	GATE_UNDECIDED, /* there was nothing to check, which is never a pass */
};

/* One run's summary, with its own strings. A zeroed struct is empty. */
struct digest {
	struct summary_row *rows;
	size_t count;
	struct map row_of_name;
};

void digest_add(void *context, const struct summary_row *row); /* to a digest */
/* NULL if there is no such row. */
const struct summary_row *digest_find(const struct digest *digest, const char *scope,
				      const char *metric);
void digest_free(struct digest *digest);

struct limit {
	char text[256]; /* [SCOPE/]METRIC */
	double max;
};

int limit_parse(struct limit *limit, const char *text, struct error *err);
/* These append lines to `report`. GATE_UNDECIDED from a limit means that its metric is absent. */
enum gate_result gate_check_limit(const struct limit *limit, const struct digest *run,
				  const char *label, struct buffer *report);
void gate_explain_absence(const struct limit *limit, const struct digest *run,
			  struct buffer *report);
enum gate_result gate_compare(const struct digest *baseline, const struct digest *run,
			      double tolerance_percent, struct buffer *report);

#endif
