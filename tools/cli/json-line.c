/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "json-line.h"

gchar *
format_json_line (JsonObject *object)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);
  g_autofree gchar *json = json_to_string (node, FALSE);
  GString *line = g_string_new (json);
  /* JSON-GLib 1.6 escapes every control character but this one. */
  g_string_replace (line, "\x1f", "\\u001f", 0);
  return g_string_free (line, FALSE);
}
