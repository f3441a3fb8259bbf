/* The board in Prometheus's text format. */
#ifndef PMUTOP_EXPORT_EXPOSITION_H
#define PMUTOP_EXPORT_EXPOSITION_H

#include "src/base/buffer.h"
#include "src/model/board.h"

void exposition_write(struct buffer *out, const struct board *board);

#endif
