#include "config.h"

#include "ui/actions.h"

#include "src/base/alloc.h"

#include <curses.h>

#define CONTROL(letter) ((letter) - '@')
#define ESCAPE 0x1B

const struct binding bindings[] = {
	{ ACT_VIEW, { 0 }, "1-7 Tab", "choose a view" },
	{ ACT_NEXT_VIEW, { '\t' }, NULL, NULL },
	{ ACT_PREVIOUS_VIEW, { KEY_BTAB }, NULL, NULL },
	{ ACT_UP, { KEY_UP, 'k' }, "Up Down j k", "move in a list" },
	{ ACT_DOWN, { KEY_DOWN, 'j' }, NULL, NULL },
	{ ACT_PAGE_UP, { KEY_PPAGE }, "PgUp PgDn", "a page; pan the timeline" },
	{ ACT_PAGE_DOWN, { KEY_NPAGE }, NULL, NULL },
	{ ACT_TOP, { 'g', KEY_HOME }, "g G", "first; last, and follow" },
	{ ACT_BOTTOM, { 'G', KEY_END }, NULL, NULL },
	{ ACT_ENTER, { '\r', '\n', KEY_ENTER }, "Enter", "mark, compare or seek" },
	{ ACT_SEARCH, { '/', KEY_F(3) }, "/ n N", "search; next; previous" },
	{ ACT_SEARCH_NEXT, { 'n' }, NULL, NULL },
	{ ACT_SEARCH_PREVIOUS, { 'N' }, NULL, NULL },
	{ ACT_FILTER, { KEY_F(4), 'f' }, "f F4", "filter rows by words" },
	{ ACT_SORT, { 's', KEY_F(6) }, "s F6 r", "sort by column; reverse" },
	{ ACT_REVERSE, { 'r' }, NULL, NULL },
	{ ACT_ZOOM_IN, { '+', '=' }, "+ -", "zoom time in and out" },
	{ ACT_ZOOM_OUT, { '-' }, NULL, NULL },
	{ ACT_ZERO, { 'z' }, "z", "zero the totals shown" },
	{ ACT_PAUSE, { ' ', 'p' }, "Space p", "pause; recording goes on" },
	{ ACT_LEFT, { KEY_LEFT }, "Left Right", "seek, or move a cursor" },
	{ ACT_RIGHT, { KEY_RIGHT }, NULL, NULL },
	{ ACT_SEEK_BACK, { '<', KEY_SLEFT }, "< >", "seek, in any view" },
	{ ACT_SEEK_ON, { '>', KEY_SRIGHT }, NULL, NULL },
	{ ACT_STEP_BACK, { ',' }, ", .", "step by a graph column" },
	{ ACT_STEP_ON, { '.' }, NULL, NULL },
	{ ACT_SLOWER, { '[' }, "[ ]", "replay slower, faster" },
	{ ACT_FASTER, { ']' }, NULL, NULL },
	{ ACT_SOURCES, { '0' }, "0 b", "list sources; next one" },
	{ ACT_NEXT_SOURCE, { 'b' }, NULL, NULL },
	{ ACT_MOUSE, { 'm' }, "m", "mouse off, to select text" },
	{ ACT_REDRAW, { CONTROL('L') }, "^L ^Z", "redraw; suspend" },
	{ ACT_SUSPEND, { CONTROL('Z') }, NULL, NULL },
	{ ACT_HELP, { '?', 'h', KEY_F(1) }, "? h F1", "this help" },
	{ ACT_BACK, { ESCAPE }, "Esc", "back" },
	{ ACT_QUIT, { 'q', KEY_F(10), CONTROL('C') }, "q F10 ^C", "quit" },
};

const size_t binding_count = COUNT_OF(bindings);

struct command command_for_key(int key)
{
	if (key >= '1' && key <= '9')
		return (struct command){ ACT_VIEW, key - '1' };
	for (size_t i = 0; i < binding_count && key != 0; i++)
		for (size_t j = 0; j < COUNT_OF(bindings[i].keys); j++)
			if (bindings[i].keys[j] == key)
				return (struct command){ bindings[i].action, 0 };
	return (struct command){ ACT_NONE, 0 };
}
