/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "console.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "error.h"

#define PROGRESS_DELAY (500 * G_TIME_SPAN_MILLISECOND)
#define PROGRESS_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  FILE *stream;
  gchar *text;
} Line;

typedef struct {
  GQueue lines;
  gboolean finished;
} Backlog;

static struct {
  GMutex lock;
  Backlog *backlogs;
  guint job_count;
  guint current; /* the earliest unfinished job */
  gint64 next_progress;
  gboolean progress_shown;
  gint stdout_errno;
} console;

gchar *
printable (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  GString *line = g_string_new (NULL);
  for (const gchar *at = valid; *at; at = g_utf8_next_char (at)) {
    const gunichar character = g_utf8_get_char (at);
    g_string_append_unichar (line, g_unichar_iscntrl (character) ? '?' : character);
  }
  return g_string_free (line, FALSE);
}

static void
hide_progress (void)
{
  if (console.progress_shown)
    fputs ("\r\033[K", stderr);
  console.progress_shown = FALSE;
}

static void
show_progress (gint64 position, gint64 duration)
{
  const gint64 now = g_get_monotonic_time ();
  if (now < console.next_progress)
    return;
  console.next_progress = now + PROGRESS_INTERVAL;
  hide_progress ();
  fprintf (stderr, "file %u of %u", console.current + 1, console.job_count);
  if (position >= 0)
    fprintf (stderr, ": %.0f s", (gdouble) position / GST_SECOND);
  if (position >= 0 && duration > 0)
    fprintf (stderr, " (%.0f%%)", MIN (100.0 * position / duration, 100));
  console.progress_shown = TRUE;
}

static void
print_backlog (Backlog *backlog)
{
  for (Line *line; (line = g_queue_pop_head (&backlog->lines)); g_free (line)) {
    hide_progress ();
    if ((fprintf (line->stream, "%s\n", line->text) < 0 || fflush (line->stream) != 0) &&
        line->stream == stdout)
      console.stdout_errno = errno;
    g_free (line->text);
  }
}

static void
take_line (const Job *job, FILE *stream, gchar *text)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&console.lock);
  Line *line = g_new (Line, 1);
  line->stream = stream;
  line->text = text;
  g_queue_push_tail (&console.backlogs[job->index].lines, line);
  print_backlog (&console.backlogs[console.current]);
}

void
console_open (guint job_count)
{
  console.backlogs = g_new0 (Backlog, job_count);
  console.job_count = job_count;
  console.next_progress =
      isatty (STDERR_FILENO) ? g_get_monotonic_time () + PROGRESS_DELAY : G_MAXINT64;
}

gboolean
console_close (GError **error)
{
  hide_progress ();
  g_clear_pointer (&console.backlogs, g_free);
  return console.stdout_errno == 0 ||
         fail (error, "cannot write to standard output: %s", g_strerror (console.stdout_errno));
}

void
console_print (const Job *job, const gchar *format, ...)
{
  va_list args;
  va_start (args, format);
  take_line (job, stdout, g_strdup_vprintf (format, args));
  va_end (args);
}

void
console_note (const Job *job, const gchar *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree gchar *note = g_strdup_vprintf (format, args);
  va_end (args);
  g_autofree gchar *line = g_strdup_printf (
      "gst-nsr: %s: %s", g_str_equal (job->input, "-") ? "standard input" : job->input, note);
  take_line (job, stderr, printable (line));
}

void
console_progress (const Job *job, gint64 position, gint64 duration)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&console.lock);
  if (job->index == console.current)
    show_progress (position, duration);
}

void
console_finish (const Job *job)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&console.lock);
  console.backlogs[job->index].finished = TRUE;
  while (console.backlogs[console.current].finished) {
    if (++console.current == console.job_count)
      return;
    print_backlog (&console.backlogs[console.current]);
  }
  if (console.current > job->index)
    show_progress (-1, -1);
}
