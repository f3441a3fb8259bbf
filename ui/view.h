/* A view. To add one, write its file and list it in ui.c. */
#ifndef PMUTOP_UI_VIEW_H
#define PMUTOP_UI_VIEW_H

#include "ui/list.h"

struct key_hint {
	enum action action;
	const char *key, *label;
};

/* Each view has one of these for the whole run. It starts zeroed. */
struct view_state {
	struct list list;
	void *own; /* `own_size` zeroed bytes */
};

struct view {
	const char *title;
	size_t own_size;
	bool is_searchable;
	struct key_hint hints[4]; /* for the key bar, beside the keys that all views have */
	void (*draw)(struct view_state *state, struct scene *scene, struct area area);
	/* Has the first say on a command; false leaves it to the list and then the program. May be
	 * NULL. */
	bool (*act)(struct view_state *state, struct scene *scene, struct command command);
};

extern const struct view overview_view, counters_view, inferences_view, layers_view, timeline_view,
	events_view, console_view, sources_view, help_view;

#endif
