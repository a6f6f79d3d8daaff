/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib.h>

/* Reads any bytes as a choice of properties, buffers, events and state changes, plays that through
 * the element, and aborts unless the output agrees with the model. `backend` has the properties
 * that say where it runs. */
void scenario_run (const gchar *backend, const guint8 *choices, gsize size);
/* The same with choices made from `seed`, which it prints. */
void scenario_run_seeded (const gchar *backend, guint32 seed);
