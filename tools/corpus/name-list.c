/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "name-list.h"

#include <stdio.h>
#include <sys/stat.h>

#include "fail.h"

#define UTF8_MARK "\xef\xbb\xbf"

static GString *
read_text (const gchar *path, GError **error)
{
  g_autoptr (GIOChannel) channel = g_str_equal (path, "-")
                                       ? g_io_channel_unix_new (fileno (stdin))
                                       : g_io_channel_new_file (path, "r", error);
  g_autofree gchar *bytes = NULL;
  gsize size;
  if (!channel || g_io_channel_set_encoding (channel, NULL, error) != G_IO_STATUS_NORMAL ||
      g_io_channel_read_to_end (channel, &bytes, &size, error) != G_IO_STATUS_NORMAL)
    return NULL;
  if (!g_str_has_prefix (bytes, "\xff\xfe") && !g_str_has_prefix (bytes, "\xfe\xff"))
    return g_string_new_len (bytes, size);
  g_autofree gchar *text = g_convert (bytes, size, "UTF-8", "UTF-16", NULL, &size, error);
  return text ? g_string_new_len (text, size) : NULL;
}

static gboolean
exists (const gchar *path)
{
  struct stat status;
  return lstat (path, &status) == 0;
}

/* Any of the marks that Windows leaves on a line could be part of a name, so they are taken off
 * only where no file has the name as it stands. NULL for a blank line. */
static gchar *
name_on (const gchar *line)
{
  if (exists (line))
    return g_strdup (line);
  /* Lists that were joined have one in the middle. */
  if (g_str_has_prefix (line, UTF8_MARK))
    line += strlen (UTF8_MARK);

  gchar *name = g_utf8_validate (line, -1, NULL)
                    ? NULL
                    : g_convert (line, -1, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
  name = g_strstrip (name ? name : g_strdup (line));
  const gsize length = strlen (name);
  if (length >= 2 && name[0] == '"' && name[length - 1] == '"') {
    memmove (name, name + 1, length - 2);
    name[length - 2] = '\0';
  }
  if (!exists (name))
    g_strdelimit (name, "\\", '/');
  if (!*name)
    g_clear_pointer (&name, g_free);
  return name;
}

/* Whether the text is names that each end in one zero byte. UTF-16 has more of them, and so has
 * audio, whose bytes could otherwise spell / and have the whole machine walked. */
static gboolean
is_zero_ended (const GString *text)
{
  const gchar *bytes = text->str;
  for (gsize i = 0; i < text->len; i++) {
    if (bytes[i] == '\0' && (i == 0 || bytes[i - 1] == '\0'))
      return FALSE;
  }
  return bytes[text->len - 1] == '\0' && !(text->len > 3 && bytes[1] == '\0' && bytes[3] == '\0');
}

GPtrArray *
name_list_read (const gchar *path, GError **error)
{
  g_autoptr (GString) text = read_text (path, error);
  if (!text) {
    g_prefix_error (error, "cannot read the list %s: ", path);
    return NULL;
  }

  /* find -print0 ends each name with a zero byte, and then a name may hold line breaks. */
  const gboolean zero_ended = strlen (text->str) < text->len;
  if (zero_ended && !is_zero_ended (text)) {
    fail (error, "%s is not a list of names in UTF-8, or in UTF-16 with a byte order mark", path);
    return NULL;
  }

  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);
  for (gchar *line = text->str, *end; line < text->str + text->len; line = end + 1) {
    end = line + strcspn (line, zero_ended ? "" : "\r\n");
    *end = '\0';
    gchar *name = name_on (line);
    if (name)
      g_ptr_array_add (names, name);
  }
  return names;
}
