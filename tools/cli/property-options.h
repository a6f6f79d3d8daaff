/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's properties as command-line options. */
#pragma once

#include <glib.h>

/* Adds an option for each. The group's data is the Options, whose `settings` get what is given. */
void property_options_add (GOptionGroup *group);

/* Whether there is a property of this name whose option takes no value. */
gboolean property_is_switch (const gchar *name);
