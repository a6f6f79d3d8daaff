/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements.h"

#include "error.h"

GstElement *
add_element (GstElement *bin, const gchar *factory, GError **error)
{
  GstElement *element = gst_element_factory_make (factory, NULL);
  if (element)
    gst_bin_add (GST_BIN (bin), element);
  else
    fail (error, "GStreamer has no %s element; install its base and good plugins", factory);
  return element;
}

gchar *
describe_error (GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *debug = NULL;
  gst_message_parse_error (message, &error, &debug);

  /* Elements that leave the message at its stock text put the cause in the debug text, after a
   * line that gives their place in the source. */
  const gchar *detail = debug ? strchr (debug, '\n') : NULL;
  if (!detail)
    return g_strdup (error->message);
  g_autofree gchar *stock = gst_error_get_message (error->domain, error->code);
  return g_strdup (g_str_equal (error->message, stock) ? detail + 1 : error->message);
}
