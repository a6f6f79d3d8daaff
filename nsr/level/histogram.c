/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A background shows as a narrow hill at the low end of the histogram, with the sound well above
 * it. The quiet passages of music are spread out, and make none. */
#include "nsr/level/histogram.h"

#include "nsr/decibels.h"

#define BINS(db) ((guint) ((db) / (NSR_GRADE_DB * NSR_BIN_GRADES) + 0.5))

/* Without a background, the floor is the level that this share of the windows stay under. */
#define FLOOR_SHARE 0.05

#define SMOOTHING BINS (0.75)
/* A hill ends where it has fallen to this share of its height, which is no farther than this. */
#define HILL_EDGE 0.33
#define WIDEST_SIDE BINS (6)
#define FEWEST_WINDOWS 15
/* Beyond a hill's lower side lie only fades and dropouts: at most this share of what it holds. */
#define MOST_BELOW 0.15
#define HIGHEST_BACKGROUND_DB (-30)

/* A threshold would cut into the sound if more than this share of it were near the background. */
#define NEAR BINS (8)
#define MOST_NEAR 0.15
#define CLEAR_DB 15
/* Windows between the counted ones reach higher. */
#define MARGIN_DB 1.5
#define MOST_BELOW_SOUND_DB 50
#define KEEPS_ALL_BELOW_PEAK_DB 60
/* Dither and a codec's own noise stay under these. */
#define LOWEST_SUGGESTION_DB (-90)
#define LOWEST_PEAK_DB (-75)

typedef struct {
  guint middle;
  guint end; /* the first bin that it does not reach */
} Hill;

static gdouble
bin_db (guint bin)
{
  return bin == 0 ? NSR_MIN_DB
                  : nsr_db_from_level (nsr_grade_level (bin * NSR_BIN_GRADES + NSR_BIN_GRADES / 2));
}

/* Digital silence is not counted. */
static gdouble
count_between (const NsrHistogram *histogram, gint from, guint to)
{
  gdouble count = 0;

  for (guint bin = MAX (from, 1); bin < MIN (to, NSR_BINS); bin++)
    count += (gdouble) histogram->counts[bin];
  return count;
}

/* The level that `share` of the windows from `first_bin` up stay under; `otherwise` if there are
 * none. */
static gdouble
quantile_db (const NsrHistogram *histogram, guint first_bin, gdouble share, gdouble otherwise)
{
  const gdouble total = count_between (histogram, (gint) first_bin, NSR_BINS) +
                        (first_bin == 0 ? (gdouble) histogram->counts[0] : 0);
  gdouble below = 0;

  for (guint bin = first_bin; bin < NSR_BINS; bin++) {
    below += (gdouble) histogram->counts[bin];
    if (below > share * total)
      return bin_db (bin);
  }
  return otherwise;
}

static gdouble
height_at (const NsrHistogram *histogram, guint bin)
{
  return count_between (histogram, (gint) bin - (gint) SMOOTHING, bin + SMOOTHING + 1);
}

/* The bins from `top` up to the edge of its hill; 0 if it is no top, or the hill is too wide. */
static guint
upper_side (const NsrHistogram *histogram, guint top)
{
  const gdouble height = height_at (histogram, top);

  if (height < FEWEST_WINDOWS || height < height_at (histogram, top - 1))
    return 0;
  for (guint side = 1; side <= WIDEST_SIDE && height_at (histogram, top + side) <= height; side++)
    if (height_at (histogram, top + side) < HILL_EDGE * height)
      return side;
  return 0;
}

/* The lowest hill. Its `end` is 0 if there is none, or if much lies below it. */
static Hill
find_hill (const NsrHistogram *histogram)
{
  for (guint top = 1; bin_db (top) < HIGHEST_BACKGROUND_DB; top++) {
    const guint side = upper_side (histogram, top), start = top - MIN (2 * side, top);
    gdouble held;
    guint middle = top - MIN (side, top);

    if (side == 0)
      continue;
    held = count_between (histogram, (gint) start, top + side);
    if (count_between (histogram, 1, start) > MOST_BELOW * held)
      continue;
    while (count_between (histogram, (gint) start, middle + 1) < held / 2)
      middle++;
    return (Hill){middle, top + 2 * side};
  }
  return (Hill){0};
}

static NsrFit
judge_fit (gdouble threshold_db, gdouble background_end_db, gdouble peak_db)
{
  if (threshold_db > peak_db)
    return NSR_FIT_TOO_HIGH;
  return threshold_db < background_end_db ? NSR_FIT_TOO_LOW : NSR_FIT_GOOD;
}

NsrLevels
nsr_histogram_read (const NsrHistogram *histogram, gdouble peak_db, gdouble threshold_db)
{
  const Hill hill = find_hill (histogram);
  const gdouble sound_db = quantile_db (histogram, MAX (hill.end, 1), 0.5, NSR_MIN_DB);
  const gboolean has_background =
      hill.end > 0 && sound_db > bin_db (hill.end) + CLEAR_DB &&
      count_between (histogram, (gint) hill.end, hill.end + NEAR) <
          MOST_NEAR * count_between (histogram, (gint) hill.end, NSR_BINS);
  const gdouble end_db = has_background ? bin_db (hill.end) : NSR_MIN_DB;
  NsrLevels levels = {.peak_db = peak_db};

  levels.floor_db = has_background
                        ? bin_db (hill.middle)
                        : MIN (quantile_db (histogram, 0, FLOOR_SHARE, peak_db), peak_db);
  if (peak_db > LOWEST_PEAK_DB && (has_background || levels.floor_db == NSR_MIN_DB)) {
    const gdouble middle_db = has_background ? sound_db : quantile_db (histogram, 1, 0.5, peak_db);

    levels.suggested_threshold_db =
        fmax (end_db + MARGIN_DB, fmax (middle_db - MOST_BELOW_SOUND_DB, LOWEST_SUGGESTION_DB));
    levels.threshold_fit = judge_fit (threshold_db, end_db, peak_db);
  } else {
    levels.suggested_threshold_db =
        peak_db > LOWEST_PEAK_DB ? peak_db - KEEPS_ALL_BELOW_PEAK_DB : NSR_DEFAULT_THRESHOLD_DB;
  }
  return levels;
}
