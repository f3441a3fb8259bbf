/* What keys and clicks ask for. One table drives the keys, the key bar and the help. */
#ifndef PMUTOP_UI_ACTIONS_H
#define PMUTOP_UI_ACTIONS_H

#include <stddef.h>

enum action {
	ACT_NONE,
	ACT_QUIT,
	ACT_BACK,
	ACT_HELP,
	ACT_VIEW, /* the argument is its number, from 0 */
	ACT_NEXT_VIEW,
	ACT_PREVIOUS_VIEW,
	ACT_SOURCES,
	ACT_NEXT_SOURCE,
	ACT_UP,
	ACT_DOWN,
	ACT_PAGE_UP,
	ACT_PAGE_DOWN,
	ACT_TOP,
	ACT_BOTTOM,
	ACT_LEFT,
	ACT_RIGHT,
	ACT_ENTER,
	ACT_SELECT_ROW, /* the argument counts from the list's first visible row */
	ACT_SEARCH,
	ACT_SEARCH_NEXT,
	ACT_SEARCH_PREVIOUS,
	ACT_FILTER,
	ACT_SORT,
	ACT_SORT_BY, /* the argument is the column */
	ACT_REVERSE,
	ACT_ZOOM_IN,
	ACT_ZOOM_OUT,
	ACT_ZERO,
	ACT_PAUSE,
	ACT_SEEK_BACK,
	ACT_SEEK_ON,
	ACT_SEEK_TO, /* the argument is the column within the position bar */
	ACT_STEP_BACK,
	ACT_STEP_ON,
	ACT_SLOWER,
	ACT_FASTER,
	ACT_MOUSE,
	ACT_REDRAW,
	ACT_SUSPEND,
};

struct command {
	enum action action;
	int argument;
};

struct binding {
	enum action action;
	int keys[4];
	const char *label, *help; /* NULL where the row before covers it */
};

extern const struct binding bindings[];
extern const size_t binding_count;

struct command command_for_key(int key);

#endif
