/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <json-glib/json-glib.h>

/* `object` as one line of JSON, without a line break. */
gchar *format_json_line (JsonObject *object);
