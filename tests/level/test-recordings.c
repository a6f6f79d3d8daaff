/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The defaults on recorded speech and music, from Debian's asterisk-core-sounds-fr-wav and
 * asterisk-moh-opsound-wav. Both are mono S16 at 8 kHz. */
#include <math.h>

#include "tests/nsr/harness.h"

#define SPEECH_FOLDER "/usr/share/asterisk/sounds/fr_CA_f_June"
#define MUSIC_FOLDER "/usr/share/asterisk/moh"
#define RATE 8000
#define WAV_HEADER 44
#define PROMPTS 24
#define SPEECH_DB (-26)

/* Prompts at SPEECH_DB, with a pause before each and after the last. */
typedef struct {
  GArray *samples;         /* of gdouble */
  GArray *speech, *pauses; /* of Range; the pauses without what padding keeps */
} Talk;

static gint
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(gchar *const *) a, *(gchar *const *) b);
}

/* The paths of a folder's recordings whose names start so. NULL skips the test. */
static GPtrArray *
list_recordings (const gchar *folder, const gchar *prefix)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *paths;

  if (!dir) {
    g_test_skip ("its Debian package is not installed");
    return NULL;
  }
  paths = g_ptr_array_new_with_free_func (g_free);
  for (const gchar *name; (name = g_dir_read_name (dir));)
    if (g_str_has_prefix (name, prefix) && g_str_has_suffix (name, ".wav"))
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_assert_cmpuint (paths->len, >, 0);
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

static Signal *
read_recording (const gchar *path)
{
  g_autofree gchar *contents = NULL;
  gsize size;
  Signal *signal;

  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  g_assert_cmpmem (contents + WAV_HEADER - 8, 4, "data", 4);
  signal = signal_new (NSR_FORMAT_S16, 1, (size - WAV_HEADER) / 2, 0);
  for (gsize i = 0; i < signal->frames; i++)
    ((gint16 *) signal->data)[i] = GINT16_FROM_LE (((gint16 *) (contents + WAV_HEADER))[i]);
  return signal;
}

static NsrSettings
defaults (NsrFormat format)
{
  NsrSettings settings;

  nsr_settings_init (&settings, format, 1, RATE);
  settings.backend = harness_backend ();
  return settings;
}

static GArray *
regions_of (const Signal *signal, const NsrSettings *settings)
{
  g_autoptr (GArray) events = detect (signal, settings);

  return ranges_of (events, NSR_EVENT_REGION);
}

static gdouble
frames_in_both (const GArray *these, const GArray *those)
{
  guint64 frames = 0;

  for (guint i = 0; i < these->len; i++)
    for (guint k = 0; k < those->len; k++) {
      const Range a = RANGE (these, i), b = RANGE (those, k);

      frames += CLAMP (a.end, b.start, b.end) - CLAMP (a.start, b.start, b.end);
    }
  return (gdouble) frames;
}

static gdouble
percent_removed (const GArray *ranges, const GArray *regions)
{
  return 100 - 100 * frames_in_both (ranges, regions) / frames_in_both (ranges, ranges);
}

static void
add_pause (Talk *talk, gdouble seconds)
{
  const guint start = talk->samples->len, end = start + (guint) (seconds * RATE);
  const Range pause = {start == 0 ? 0 : start + RATE * 27 / 100, end - RATE * 22 / 100};

  g_array_set_size (talk->samples, end);
  g_array_append_val (talk->pauses, pause);
}

/* Speech is what comes within 30 dB of the prompt's peak, with gaps of up to 0.35 s. */
static void
add_prompt (Talk *talk, const Signal *prompt)
{
  NsrSettings settings = defaults (prompt->format);
  g_autoptr (GArray) speech = NULL;
  guint64 first, end;
  gdouble energy = 0, gain;

  settings.reference = NSR_REFERENCE_PEAK;
  settings.threshold_db = -30;
  settings.min_silence = RATE * 35 / 100;
  settings.pad_before = settings.pad_after = 0;
  speech = regions_of (prompt, &settings);
  first = RANGE (speech, 0).start;
  end = RANGE (speech, speech->len - 1).end;
  for (guint i = 0; i < speech->len; i++) {
    const Range range = {RANGE (speech, i).start - first + talk->samples->len,
                         RANGE (speech, i).end - first + talk->samples->len};

    g_array_append_val (talk->speech, range);
  }
  for (gsize frame = first; frame < end; frame++)
    energy += pow (signal_get (prompt, frame, 0), 2);
  gain = pow (10, SPEECH_DB / 20.0) / sqrt (energy / (gdouble) (end - first));
  for (gsize frame = first; frame < end; frame++) {
    const gdouble sample = gain * signal_get (prompt, frame, 0);

    g_array_append_val (talk->samples, sample);
  }
}

static gboolean
make_talk (Talk *talk)
{
  g_autoptr (GPtrArray) paths = list_recordings (SPEECH_FOLDER, "vm-");

  *talk = (Talk){g_array_new (FALSE, TRUE, sizeof (gdouble)),
                 g_array_new (FALSE, FALSE, sizeof (Range)),
                 g_array_new (FALSE, FALSE, sizeof (Range))};
  for (guint i = 0; paths && i < PROMPTS; i++) {
    g_autoptr (Signal) prompt = read_recording (paths->pdata[i * paths->len / PROMPTS]);

    add_pause (talk, 1.5 + 0.4 * (i % 4));
    add_prompt (talk, prompt);
  }
  add_pause (talk, 2);
  return paths != NULL;
}

static void
clear_talk (Talk *talk)
{
  g_array_unref (talk->samples);
  g_array_unref (talk->speech);
  g_array_unref (talk->pauses);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Talk, clear_talk)

typedef struct {
  const gchar *name;
  NsrFormat format;
  gdouble gain_db, offset;
  gdouble noise_db, hum_db; /* relative to the speech; 0 for none */
  gboolean live;
  gdouble most_lost, least_removed; /* in percent */
} Case;

static const Case cases[] = {
    {"digital-silence", NSR_FORMAT_S16, .most_lost = 0.1, .least_removed = 99},
    {"quiet", NSR_FORMAT_S24, -40, .noise_db = -35, .most_lost = 0.5, .least_removed = 85},
    {"loud", NSR_FORMAT_S16, 12, .noise_db = -35, .most_lost = 0.5, .least_removed = 85},
    {"offset", NSR_FORMAT_S16, -20, 0.1, -35, .most_lost = 0.5, .least_removed = 85},
    {"8-bit", NSR_FORMAT_U8, 6, .noise_db = -30, .most_lost = 0.5, .least_removed = 85},
    {"noise-20", NSR_FORMAT_S16, .noise_db = -20, .most_lost = 0.5, .least_removed = 85},
    {"noise-20-live", NSR_FORMAT_S16, 0, 0, -20, 0, TRUE, .most_lost = 0.5, .least_removed = 85},
    {"noise-10", NSR_FORMAT_S16, -10, .noise_db = -10, .most_lost = 2},
    {"hum", NSR_FORMAT_S16, -14, .noise_db = -35, .hum_db = -5, .most_lost = 4},
};

static void
test_speech (gconstpointer data)
{
  const Case *test = data;
  const gdouble level_db = SPEECH_DB + test->gain_db, gain = pow (10, test->gain_db / 20);
  const gdouble hum = test->hum_db < 0 ? G_SQRT2 * pow (10, (level_db + test->hum_db) / 20) : 0;
  NsrSettings settings = defaults (test->format);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_auto (Talk) talk = {0};
  g_autoptr (Signal) signal = NULL;
  g_autoptr (GArray) regions = NULL;

  if (!make_talk (&talk))
    return;
  signal = signal_new (test->format, 1, talk.samples->len, 0);
  if (test->noise_db < 0)
    signal_fill_noise (signal, 0, signal->frames, level_db + test->noise_db, random);
  for (gsize i = 0; i < signal->frames; i++)
    signal_set (signal, i, 0,
                signal_get (signal, i, 0) + gain * g_array_index (talk.samples, gdouble, i) +
                    hum * sin (2 * G_PI * 50 * (gdouble) i / RATE) + test->offset);
  settings.live = test->live;
  regions = regions_of (signal, &settings);

  g_test_message ("%.2f%% of the speech and %.0f%% of the pauses removed",
                  percent_removed (talk.speech, regions), percent_removed (talk.pauses, regions));
  g_assert_cmpfloat (percent_removed (talk.speech, regions), <=, test->most_lost);
  g_assert_cmpfloat (percent_removed (talk.pauses, regions), >=, test->least_removed);
  if (test->least_removed > 0)
    g_assert_cmpuint (RANGE (regions, 0).start, >=, RANGE (talk.pauses, 0).end);
}

/* Compares what the defaults keep, and a suggested threshold, with what -60 dB keeps. */
static void
check_against_fixed (const gchar *folder)
{
  g_autoptr (GPtrArray) paths = list_recordings (folder, "");
  gdouble total = 0, kept = 0, kept_as_suggested = 0;

  if (!paths)
    return;
  for (guint i = 0; i < paths->len; i++) {
    g_autoptr (Signal) signal = read_recording (paths->pdata[i]);
    NsrSettings settings = defaults (signal->format);
    g_autoptr (NsrDetector) detector = new_detector (&settings);
    g_autoptr (GArray) automatic = regions_of (signal, &settings), fixed = NULL, suggested = NULL;
    NsrLevels levels;

    feed (detector, signal, 0, signal->frames);
    nsr_detector_get_levels (detector, &levels);
    settings.threshold_db = levels.suggested_threshold_db;
    suggested = regions_of (signal, &settings);
    settings.threshold_db = -60;
    fixed = regions_of (signal, &settings);
    total += frames_in_both (fixed, fixed);
    kept += frames_in_both (fixed, automatic);
    kept_as_suggested += frames_in_both (fixed, suggested);
  }
  g_test_message ("%.2f%% lost", 100 - 100 * kept / total);
  g_assert_cmpfloat (kept, >=, 0.995 * total);
  g_assert_cmpfloat (kept_as_suggested, >=, 0.995 * total);
}

static void
test_short_clips (void)
{
  check_against_fixed (SPEECH_FOLDER);
}

static void
test_music (void)
{
  check_against_fixed (MUSIC_FOLDER);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *path = g_strconcat ("/recordings/speech/", cases[i].name, NULL);

    g_test_add_data_func (path, &cases[i], test_speech);
  }
  g_test_add_func ("/recordings/short-clips", test_short_clips);
  g_test_add_func ("/recordings/music", test_music);
  return g_test_run ();
}
