/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib.h>

/* Reads any bytes as a choice of properties, buffers, events and state changes, plays that through
 * the element, and aborts unless the output agrees with the model. */
void scenario_run (const guint8 *choices, gsize size);
