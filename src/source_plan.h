/* One SOURCE argument, with the options that hold for it and the content of the files they name. */
#ifndef PMUTOP_SOURCE_PLAN_H
#define PMUTOP_SOURCE_PLAN_H

#include "src/exit_status.h"
#include "transport/transport.h"

struct source_plan {
	char *label; /* as given before "=", or the source itself */
	bool has_label;
	const struct transport *transport;
	struct source_request request;
	bool is_rereadable; /* a plain file */
};

/* `argument` is [LABEL=]SOURCE, and must outlive the plan. Free the plan whatever the result. */
enum exit_status source_plan_make(struct source_plan *plan, const char *argument,
				  const struct settings *arguments, struct error *err);
void source_plan_free(struct source_plan *plan);

#endif
