/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libnsr finds the non-silent regions of audio, in a stream (NsrDetector) or in a batch of clips
 * (NsrBatch).
 *
 * Audio is interleaved, in native byte order, at any alignment. Positions and lengths count
 * frames, and ends are exclusive. Each object is for one thread at a time; separate objects are
 * independent. A function that takes a GError returns FALSE or NULL when it sets one. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define NSR_API __attribute__ ((visibility ("default")))

#define NSR_MAX_CHANNELS 256
#define NSR_MAX_WINDOW (1 << 22)
/* The longest stream or clip. Longer settings, such as a padding, act as this length. */
#define NSR_MAX_FRAMES (G_GUINT64_CONSTANT (1) << 60)
#define NSR_MIN_DB (-300.0)
#define NSR_MAX_DB 100.0
/* A length without end. */
#define NSR_UNBOUNDED G_MAXUINT64

#define NSR_DEFAULT_THRESHOLD_DB (-60.0)
#define NSR_DEFAULT_WINDOW_MS 20
#define NSR_DEFAULT_MIN_SILENCE_MS 500
#define NSR_DEFAULT_PAD_BEFORE_MS 200
#define NSR_DEFAULT_PAD_AFTER_MS 250

#define NSR_ERROR (nsr_error_quark ())
NSR_API GQuark nsr_error_quark (void);

typedef enum {
  NSR_ERROR_INVALID,   /* a setting or argument is out of range, or two of them conflict */
  NSR_ERROR_NO_MEMORY, /* host or GPU memory ran out */
  NSR_ERROR_NO_GPU,    /* no runtime, no such device, or no kernels built for it */
  NSR_ERROR_GPU,       /* a call to an open GPU failed */
} NsrError;

typedef enum {
  NSR_FORMAT_S8,
  NSR_FORMAT_U8,
  NSR_FORMAT_S16,
  NSR_FORMAT_S24,    /* three bytes a sample */
  NSR_FORMAT_S24_32, /* the low three bytes of four; the fourth is ignored */
  NSR_FORMAT_S32,
  NSR_FORMAT_F16,
  NSR_FORMAT_F32,
  NSR_FORMAT_F64,
} NsrFormat;

typedef enum {
  NSR_BACKEND_AUTO,
  NSR_BACKEND_CPU,
  NSR_BACKEND_HIP, /* never falls back to the CPU */
} NsrBackend;

/* Bytes in one sample, or 0 if `format` is no format. */
NSR_API gsize nsr_format_size (NsrFormat format);

/* ---- Streams ---- */

typedef enum {
  NSR_REFERENCE_FULL_SCALE,
  NSR_REFERENCE_PEAK, /* the detector holds the whole stream and decides when it is drained */
} NsrReference;

typedef struct {
  NsrFormat format;
  guint channels; /* 1 to NSR_MAX_CHANNELS */
  guint rate;     /* frames a second */

  gdouble threshold_db; /* relative to the reference, NSR_MIN_DB to NSR_MAX_DB */
  NsrReference reference;
  gboolean auto_threshold; /* follow the noise floor; not with NSR_REFERENCE_PEAK */
  guint64 window;          /* 1 to NSR_MAX_WINDOW */
  guint64 min_silence;     /* shorter pauses stay inside a region; NSR_UNBOUNDED keeps them all */
  guint64 min_sound;       /* shorter sounds make no region */
  guint64 pad_before;
  guint64 pad_after;
  guint64 max_region; /* longer regions are cut at quiet places; 0 for no limit */
  guint64 alarm;      /* silence that raises NSR_EVENT_ALARM; 0 for never; not with the peak */

  NsrBackend backend; /* auto takes a usable GPU if `batch` is long enough for it to win */
  guint device;
  guint64 batch; /* frames that a GPU gathers for one analysis; 0 analyses each feed at once */
} NsrSettings;

typedef enum {
  NSR_EVENT_START,  /* a region began at `start` */
  NSR_EVENT_REGION, /* the region that began last is complete: `start` to `end` */
  NSR_EVENT_ALARM,  /* the silence that began at `start` has lasted for `alarm` frames */
} NsrEventType;

/* Frames count from the last reset. START and REGION alternate. */
typedef struct {
  NsrEventType type;
  guint64 start;
  guint64 end;
} NsrEvent;

/* Good to about 1 dB, and never below NSR_MIN_DB. */
typedef struct {
  gdouble peak_db;                /* the highest level, relative to full scale */
  gdouble floor_db;               /* the level of the background, relative to full scale */
  gdouble suggested_threshold_db; /* a value for `threshold_db`, relative to the reference */
} NsrLevels;

typedef struct NsrDetector NsrDetector;

/* Fills `settings` with the defaults for such a stream. */
NSR_API void nsr_settings_init (NsrSettings *settings, NsrFormat format, guint channels,
                                guint rate);

NSR_API NsrDetector *nsr_detector_new (const NsrSettings *settings, GError **error);
NSR_API void nsr_detector_free (NsrDetector *detector);

/* Analyses the stream's next frames; `data` is not used after the call. After a failed feed or
 * drain, or after a successful drain, the detector takes more audio only once it is reset. */
NSR_API gboolean nsr_detector_feed (NsrDetector *detector, gconstpointer data, gsize frames,
                                    GError **error);
/* The same for whole frames in `bytes`. Where the detector has to hold audio, it keeps a
 * reference, and nsr_detector_feed() a copy. */
NSR_API gboolean nsr_detector_feed_bytes (NsrDetector *detector, GBytes *bytes, GError **error);
/* The same for digital silence. Beyond one window, its length costs no time. Silence that could lie
 * inside a region is refused if it is over 2^20 times `max_region`. */
NSR_API gboolean nsr_detector_feed_silence (NsrDetector *detector, guint64 frames, GError **error);
/* Ends the stream: every frame is decided and the open region is completed. */
NSR_API gboolean nsr_detector_drain (NsrDetector *detector, GError **error);

/* Takes the oldest waiting event. FALSE if there is none. */
NSR_API gboolean nsr_detector_next_event (NsrDetector *detector, NsrEvent *event);
/* The events so far settle every frame before this one. A region that has begun and is not
 * complete reaches at least to here, and may yet turn out to end exactly here. */
NSR_API guint64 nsr_detector_get_decided (const NsrDetector *detector);
/* With more than this many frames fed after a frame, it is decided, and so is whether it is its
 * region's last. NSR_UNBOUNDED if only the drain is sure to decide it. It depends on the settings
 * alone, `auto_threshold` included. */
NSR_API guint64 nsr_detector_get_delay (const NsrDetector *detector);

/* Starts a new stream at frame 0, and forgets waiting events and held audio. */
NSR_API void nsr_detector_reset (NsrDetector *detector);
/* Resets the detector to other settings. On failure it is unchanged. */
NSR_API gboolean nsr_detector_configure (NsrDetector *detector, const NsrSettings *settings,
                                         GError **error);
/* Changes these three settings for the frames fed from now on; with NSR_REFERENCE_PEAK, for the
 * whole stream. Invalid values change nothing. */
NSR_API gboolean nsr_detector_adjust (NsrDetector *detector, gdouble threshold_db,
                                      gboolean auto_threshold, guint64 alarm, GError **error);

/* The threshold for the next frame to be analysed, in dB relative to full scale. With
 * NSR_REFERENCE_PEAK it is known once the stream is drained. */
NSR_API gdouble nsr_detector_get_threshold (const NsrDetector *detector);
/* The levels of all audio analysed since nsr_detector_new(), across resets. */
NSR_API void nsr_detector_get_levels (const NsrDetector *detector, NsrLevels *levels);
/* Where the analysis runs: never NSR_BACKEND_AUTO. */
NSR_API NsrBackend nsr_detector_get_backend (const NsrDetector *detector);

/* ---- Batches of clips ---- */

typedef struct {
  NsrFormat format;
  guint channels;          /* 1 to NSR_MAX_CHANNELS */
  gdouble threshold_db;    /* relative to the reference, NSR_MIN_DB to NSR_MAX_DB */
  guint64 window;          /* 1 to NSR_MAX_WINDOW */
  gdouble reference_power; /* a mean square, 1 for full scale; 0 uses each clip's peak */
  NsrBackend backend;      /* auto runs where the clips are */
  guint device;
  guint threads; /* on the CPU; 0 for one a processor */
} NsrBatchSettings;

typedef enum {
  NSR_MEMORY_HOST,
  NSR_MEMORY_GPU,
} NsrMemory;

typedef struct {
  gconstpointer data;
  NsrMemory memory; /* where `data` is */
  gsize count;
  const guint64 *lengths; /* `count` lengths in host memory; NULL if each clip is `stride` long */
  guint64 stride;         /* frames from one clip's start to the next; 0 if they are packed */
} NsrClips;

/* From a clip's first covered frame to its last. Both are 0 if the clip is silent. */
typedef struct {
  guint64 begin;
  guint64 length;
} NsrSpan;

typedef struct NsrBatch NsrBatch;

/* Fills `settings` with RPP's defaults: mono F32, -60 dB below the peak, a window of 2048. It asks
 * for one thread. */
NSR_API void nsr_batch_settings_init (NsrBatchSettings *settings);

NSR_API NsrBatch *nsr_batch_new (const NsrBatchSettings *settings, GError **error);
NSR_API void nsr_batch_free (NsrBatch *batch);

/* Writes one span a clip. GPU work is queued on `stream`, a hipStream_t or CUstream (NULL for the
 * default one). With clips and spans both in GPU memory, the call neither waits nor, unless the
 * batch needs more scratch memory than any before it, allocates. Otherwise it returns when the
 * spans are written. */
NSR_API gboolean nsr_batch_run (NsrBatch *batch, const NsrClips *clips, NsrSpan *spans,
                                NsrMemory spans_memory, gpointer stream, GError **error);
/* The bytes of scratch memory that `batch` keeps after running `clips`, on the side that runs. */
NSR_API gboolean nsr_batch_get_scratch_size (NsrBatch *batch, const NsrClips *clips, gsize *size,
                                             GError **error);

/* ---- Pinned host memory ---- */

/* Host memory that GPU `device` reads at the full speed of its link. */
NSR_API gpointer nsr_pinned_alloc (guint device, gsize size, GError **error);
NSR_API void nsr_pinned_free (guint device, gpointer memory);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (NsrDetector, nsr_detector_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NsrBatch, nsr_batch_free)

G_END_DECLS
