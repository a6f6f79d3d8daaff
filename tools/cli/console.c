/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "console.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fail.h"

#define PROGRESS_DELAY (500 * G_TIME_SPAN_MILLISECOND)
#define PROGRESS_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
/* Opening and closing a file takes about as long as reading this many bytes. */
#define BYTES_A_FILE 100000
#define SHORTEST_NAME 12

typedef struct {
  FILE *stream;
  gchar *text;
} Line;

typedef struct {
  GQueue lines;
  gboolean finished;
  gdouble done; /* from 0 to 1 */
} Backlog;

static struct {
  GMutex lock;
  const GPtrArray *jobs;
  Backlog *backlogs;
  guint current; /* the earliest unfinished job */
  gint64 start, next_progress;
  gdouble work, work_done; /* in bytes */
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

static const gchar *
name_of (const Job *job)
{
  return g_str_equal (job->input, "-") ? "standard input" : job->input;
}

static gdouble
work_of (const Job *job)
{
  return MAX (job->size, 0) + BYTES_A_FILE;
}

static void
count_work (const Job *job, gdouble done)
{
  Backlog *backlog = &console.backlogs[job->index];
  console.work_done += (done - backlog->done) * work_of (job);
  backlog->done = done;
}

static gsize
width_of (const gchar *character)
{
  return g_unichar_iswide (g_utf8_get_char (character)) ? 2 : 1;
}

/* A line that wrapped could not be wiped, so a long name loses its start. */
static void
print_name_within (const Job *job, gssize columns)
{
  g_autofree gchar *name = printable (name_of (job));
  const gchar *start = name + strlen (name);
  for (columns -= strlen ("..."); start > name && columns > 1; columns -= width_of (start))
    start = g_utf8_prev_char (start);
  fprintf (stderr, "%s%s", start > name ? "..." : "", start);
}

static void
show_progress (GstClockTime position)
{
  const gint64 now = g_get_monotonic_time ();
  if (now < console.next_progress)
    return;
  console.next_progress = now + PROGRESS_INTERVAL;

  g_autoptr (GString) state = g_string_new (NULL);
  g_string_printf (state, ", file %u of %u", console.current + 1, console.jobs->len);
  if (GST_CLOCK_TIME_IS_VALID (position))
    g_string_append_printf (state, ": %.0f s", (gdouble) position / GST_SECOND);
  const gdouble done = MIN (console.work_done / console.work, 1);
  const Job *job = console.jobs->pdata[console.current];
  /* Nobody knows when a pipe will end. */
  if (done > 0 && job->size >= 0) {
    const guint left = MIN ((now - console.start) * (1 - done) / done / G_USEC_PER_SEC + 1, 1e9);
    g_string_append_printf (state, " (%.0f%%), %u:%02u:%02u left", 100 * done, left / 3600,
                            left / 60 % 60, left % 60);
  }

  struct winsize window = {0};
  ioctl (STDERR_FILENO, TIOCGWINSZ, &window);
  const gssize columns = (window.ws_col ? window.ws_col : 80) - (gssize) state->len;
  hide_progress ();
  print_name_within (job, MAX (columns, SHORTEST_NAME));
  fputs (state->str, stderr);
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
console_open (const GPtrArray *jobs)
{
  console.jobs = jobs;
  console.backlogs = g_new0 (Backlog, jobs->len);
  for (guint i = 0; i < jobs->len; i++)
    console.work += work_of (jobs->pdata[i]);
  console.start = g_get_monotonic_time ();
  console.next_progress = isatty (STDERR_FILENO) ? console.start + PROGRESS_DELAY : G_MAXINT64;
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
  g_autofree gchar *line = g_strdup_printf ("gst-nsr: %s: %s", name_of (job), note);
  take_line (job, stderr, printable (line));
}

void
console_progress (const Job *job, GstClockTime position, gdouble done)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&console.lock);
  if (done >= 0)
    count_work (job, done);
  if (job->index == console.current)
    show_progress (position);
}

void
console_finish (const Job *job)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&console.lock);
  console.backlogs[job->index].finished = TRUE;
  count_work (job, 1);
  while (console.backlogs[console.current].finished) {
    if (++console.current == console.jobs->len)
      return;
    print_backlog (&console.backlogs[console.current]);
  }
  if (console.current > job->index)
    show_progress (GST_CLOCK_TIME_NONE);
}
