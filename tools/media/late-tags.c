/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "late-tags.h"

#include <errno.h>
#include <libavutil/intreadwrite.h>
#include <unistd.h>

static gboolean
write_at (gint fd, gconstpointer bytes, gsize size, off_t at)
{
  /* A short write sets none. */
  errno = ENOSPC;
  return pwrite (fd, bytes, size, at) == (gssize) size;
}

/* ---- MP4 ---- */

/* A box begins with its size and type. A full box then has a version and flags. */
#define HEADER_SIZE 8
#define VERSION_SIZE 4
#define UTF8_TEXT 1

/* The muxer has a place for these. */
static const gchar usual_tags[] =
    "title,artist,album_artist,composer,album,date,encoder,encoding_tool,comment,genre,copyright,"
    "grouping,lyrics,description,synopsis,show,episode_id,network,keywords,episode_sort,"
    "season_number,media_type,hd_video,gapless_playback,compilation,track,disc,tmpo,location,"
    "creation_time";

/* The way to the list of tags. */
static const gchar *const boxes[] = {"moov", "udta", "meta", "ilst"};

static void
append_box (GByteArray *to, const gchar *type, gconstpointer lead, guint lead_size,
            gconstpointer body, guint size)
{
  guint8 header[HEADER_SIZE];
  AV_WB32 (header, HEADER_SIZE + lead_size + size);
  memcpy (header + 4, type, 4);
  g_byte_array_append (to, header, HEADER_SIZE);
  g_byte_array_append (to, lead, lead_size);
  g_byte_array_append (to, body, size);
}

static void
append_tag (GByteArray *to, const AVDictionaryEntry *tag)
{
  static const gchar domain[] = "com.apple.iTunes";
  static const guint8 version[VERSION_SIZE] = {0}, type_and_locale[8] = {0, 0, 0, UTF8_TEXT};
  g_autoptr (GByteArray) parts = g_byte_array_new ();
  append_box (parts, "mean", version, sizeof version, domain, strlen (domain));
  append_box (parts, "name", version, sizeof version, tag->key, strlen (tag->key));
  append_box (parts, "data", type_and_locale, sizeof type_and_locale, tag->value,
              strlen (tag->value));
  append_box (to, "----", "", 0, parts->data, parts->len);
}

/* Moves `start` to the first box of `type` at or after it, and returns its size; 0 if none. */
static guint64
find_box (gint fd, const gchar *type, off_t *start)
{
  for (guint8 header[2 * HEADER_SIZE]; pread (fd, header, sizeof header, *start) >= HEADER_SIZE;) {
    const guint64 size = AV_RB32 (header) == 1 ? AV_RB64 (header + HEADER_SIZE) : AV_RB32 (header);
    if (size < HEADER_SIZE || memcmp (header + 4, type, 4) == 0)
      return size;
    *start += size;
  }
  return 0;
}

/* The index comes after the audio, so growing it moves nothing that it points to. */
gboolean
late_tags_add_to_mp4 (gint fd, const AVFormatContext *muxer)
{
  g_autoptr (GByteArray) added = g_byte_array_new ();
  for (const AVDictionaryEntry *tag = NULL;
       (tag = av_dict_get (muxer->metadata, "", tag, AV_DICT_IGNORE_SUFFIX));) {
    if (!av_match_name (tag->key, usual_tags))
      append_tag (added, tag);
  }
  if (added->len == 0)
    return TRUE;

  off_t start = 0, end = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (boxes); i++) {
    const guint64 size = find_box (fd, boxes[i], &start);
    const guint32 grown = GUINT32_TO_BE (size + added->len);
    errno = EINVAL;
    if (size < HEADER_SIZE || !write_at (fd, &grown, sizeof grown, start))
      return FALSE;
    end = start + size;
    start += HEADER_SIZE + (g_str_equal (boxes[i], "meta") ? VERSION_SIZE : 0);
  }
  const gssize rest = lseek (fd, 0, SEEK_END) - end;
  g_byte_array_set_size (added, added->len + rest);
  return pread (fd, added->data + added->len - rest, rest, end) == rest &&
         write_at (fd, added->data, added->len, end);
}

/* ---- WAV ---- */

#define RIFF_SIZE_OFFSET 4
#define RF64_SIZE_OFFSET 20

static void
append_number (GByteArray *to, guint32 number)
{
  const guint32 little_endian = GUINT32_TO_LE (number);
  g_byte_array_append (to, (const guint8 *) &little_endian, sizeof little_endian);
}

static void
append_text (GByteArray *to, const gchar *text, gsize size)
{
  g_byte_array_append (to, (const guint8 *) text, size);
}

static void
append_chunk (GByteArray *to, const gchar *name, const GByteArray *body)
{
  append_text (to, name, 4);
  append_number (to, body->len);
  g_byte_array_append (to, body->data, body->len);
  append_text (to, "", body->len % 2);
}

static void
append_cue_point (GByteArray *points, GByteArray *labels, guint32 id, const AVChapter *chapter)
{
  append_number (points, id);
  append_number (points, chapter->start);
  append_text (points, "data", 4);
  append_number (points, 0); /* where that chunk starts, and the block within it */
  append_number (points, 0);
  append_number (points, chapter->start);

  const gchar *title = ffmpeg_tag (chapter->metadata, "title");
  if (title) {
    g_autoptr (GByteArray) label = g_byte_array_new ();
    append_number (label, id);
    append_text (label, title, strlen (title) + 1);
    append_chunk (labels, "labl", label);
  }
}

gboolean
late_tags_add_to_wav (gint fd, const AVFormatContext *muxer)
{
  if (muxer->nb_chapters == 0)
    return TRUE;
  /* A cue point counts frames in 32 bits. */
  guint count = 0;
  while (count < muxer->nb_chapters && muxer->chapters[count]->start <= G_MAXUINT32)
    count++;
  g_autoptr (GByteArray) points = g_byte_array_new ();
  g_autoptr (GByteArray) labels = g_byte_array_new ();
  g_autoptr (GByteArray) added = g_byte_array_new ();
  append_number (points, count);
  append_text (labels, "adtl", 4);
  for (guint i = 0; i < count; i++)
    append_cue_point (points, labels, i + 1, muxer->chapters[i]);
  append_chunk (added, "cue ", points);
  append_chunk (added, "LIST", labels);

  gchar magic[5] = "";
  const off_t end = lseek (fd, 0, SEEK_END);
  const guint64 size = end + added->len - HEADER_SIZE, stored = GUINT64_TO_LE (size);
  if (pread (fd, magic, 4, 0) < 0)
    return FALSE;
  const gboolean rf64 = g_str_equal (magic, "RF64");
  errno = EFBIG;
  return (rf64 || size <= G_MAXUINT32) && write_at (fd, added->data, added->len, end) &&
         write_at (fd, &stored, rf64 ? 8 : 4, rf64 ? RF64_SIZE_OFFSET : RIFF_SIZE_OFFSET);
}
