/* Takes the terminal over, and gives it back on every way out. */
#ifndef PMUTOP_UI_TERMINAL_H
#define PMUTOP_UI_TERMINAL_H

#include "src/base/error.h"

#include <curses.h>

#ifdef BUTTON5_PRESSED
#define TERMINAL_WHEEL (BUTTON4_PRESSED | BUTTON5_PRESSED)
#else
#define TERMINAL_WHEEL BUTTON4_PRESSED
#endif

struct terminal {
	SCREEN *screen;
	FILE *keyboard; /* /dev/tty where standard input is the data */
	bool is_utf8;
};

enum terminal_wake {
	WAKE_KEY_OR_TIME,
	WAKE_OVER, /* the run ended, or the terminal hung up */
};

int terminal_open(struct terminal *terminal, struct error *err);
void terminal_close(struct terminal *terminal);
void terminal_set_mouse(bool is_on);
enum terminal_wake terminal_wait(const struct terminal *terminal, int wake_fd, int timeout_ms);

#endif
