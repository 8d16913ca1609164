/* SPDX-License-Identifier: GPL-2.0-only */
/* A windows file as JSON. The keys are a stable interface: see docs/reading.md. */
#ifndef PERFGATE_VIEWER_SUMMARY_H
#define PERFGATE_VIEWER_SUMMARY_H

#include <jansson.h>

#include "viewer/by_label.h"
#include "viewer/view.h"

json_t *summary_of_texts(const struct strings *texts);
/* The warnings given so far. */
json_t *summary_of_warnings(void);
/* Everything but the windows themselves. */
json_t *summary_of_file(const struct view *view);
json_t *summary_of_window(const struct view *view, size_t index);
json_t *summary_of_label(const struct label_group *group);

#endif
