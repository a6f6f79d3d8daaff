/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libnsr finds the non-silent regions of audio, in a stream (NsrDetector) or in a batch of clips
 * (NsrBatch for one span a clip, NsrRegionBatch for all of its regions).
 *
 * Audio is in native byte order, at any alignment, and interleaved unless said otherwise. Positions
 * and lengths count frames, and ends are exclusive. Each object is for one thread at a time;
 * separate objects are independent. A function that takes a GError returns FALSE or NULL when it
 * sets one.
 *
 * Later versions put new fields in the place of `reserved`. So start settings with their _init()
 * function, and NsrClips with an initializer, which sets the other fields to zero. */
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

/* As `threshold_db` of NsrSettings: no threshold is given. */
#define NSR_THRESHOLD_AUTO (-1000.0)
/* As `channel`: at each frame, the loudest channel decides. */
#define NSR_LOUDEST_CHANNEL (-1)

/* The threshold under the peak, where none is given. */
#define NSR_DEFAULT_THRESHOLD_DB (-60.0)
#define NSR_DEFAULT_SPEECH_THRESHOLD 0.025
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
  NSR_ERROR_MODEL,     /* the speech model is missing or unusable, or this build has no speech */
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

typedef enum {
  NSR_DETECTOR_LEVEL,  /* sound is what reaches the threshold */
  NSR_DETECTOR_SPEECH, /* sound is what the model takes for speech */
} NsrDetectorKind;

typedef struct {
  NsrFormat format;
  guint channels; /* 1 to NSR_MAX_CHANNELS */
  guint rate;     /* frames a second */

  /* Relative to the reference, NSR_MIN_DB to NSR_MAX_DB. NSR_THRESHOLD_AUTO, the default, follows
   * the audio; with the peak as reference it means NSR_DEFAULT_THRESHOLD_DB. */
  gdouble threshold_db;
  NsrReference reference;
  gboolean auto_threshold; /* follow the audio above a given threshold too; not with the peak */
  guint64 window;          /* 1 to NSR_MAX_WINDOW */
  guint64 min_silence;     /* shorter pauses stay inside a region; NSR_UNBOUNDED keeps them all */
  guint64 min_sound;       /* shorter sounds make no region */
  guint64 pad_before;
  guint64 pad_after;
  guint64 max_region; /* longer regions are cut at quiet places; 0 for no limit */
  guint64 alarm;      /* silence that raises NSR_EVENT_ALARM; 0 for never; not with the peak */

  /* Auto takes a usable GPU where it wins: for a long `batch` of audio in pinned memory. */
  NsrBackend backend;
  guint device;
  guint64 batch; /* frames that a GPU gathers for one analysis; 0 analyses each feed at once */

  guint64 min_region;  /* shorter regions are joined to a neighbour, within `max_region` */
  gboolean keep_apart; /* regions whose padding would overlap meet in the pause */
  gint channel;        /* the one that decides, from 0, or NSR_LOUDEST_CHANNEL */
  gdouble highpass;    /* Hz that detection ignores below: 0, or from 1 to under half the rate */

  NsrDetectorKind detector;
  const gchar *model;       /* Silero's ONNX file; NULL looks in the XDG data folders. Not kept */
  gdouble speech_threshold; /* the least probability of speech that counts, above 0 up to 1 */

  gboolean live;      /* the audio arrives in real time, so the delay has to be short */
  gboolean peak_only; /* with the peak: hold nothing and report nothing, only find the threshold */
  guint threads;      /* for NsrRegionBatch on the CPU; 0 for one a processor */

  guint64 reserved[16];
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
  /* Relative to full scale, good to about 1 dB. START: the level as the sound began. REGION: its
   * highest level. ALARM: the level when the alarm was due. */
  gdouble level_db;
  guint64 reserved[4];
} NsrEvent;

/* How the threshold in force suits the audio. */
typedef enum {
  NSR_FIT_UNKNOWN,  /* no threshold is known to part sound from background without loss */
  NSR_FIT_GOOD,     /* it lies between the background and the sound */
  NSR_FIT_TOO_LOW,  /* the background reaches it; the suggested one finds pauses */
  NSR_FIT_TOO_HIGH, /* the sound stays under it; the suggested one finds the sound */
} NsrFit;

/* Good to about 1 dB, and never below NSR_MIN_DB. */
typedef struct {
  gdouble peak_db;                /* the highest level, relative to full scale */
  gdouble floor_db;               /* the level of the background, relative to full scale */
  gdouble suggested_threshold_db; /* a value for `threshold_db`, relative to the reference */
  NsrFit threshold_fit;
  guint64 reserved[4];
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
/* The same for planar audio: `planes` points to each channel's samples. */
NSR_API gboolean nsr_detector_feed_planes (NsrDetector *detector, const gconstpointer *planes,
                                           gsize frames, GError **error);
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
 * alone. */
NSR_API guint64 nsr_detector_get_delay (const NsrDetector *detector);

/* Starts a new stream at frame 0, and forgets waiting events and held audio. */
NSR_API void nsr_detector_reset (NsrDetector *detector);
/* Resets the detector to other settings. On failure it is unchanged. */
NSR_API gboolean nsr_detector_configure (NsrDetector *detector, const NsrSettings *settings,
                                         GError **error);
/* Changes settings while the stream goes on. Nothing that is decided changes, and a new threshold
 * holds for the frames fed from now on; with NSR_REFERENCE_PEAK, for the whole stream. These can
 * change: `threshold_db`, `auto_threshold`, `speech_threshold`, `min_silence`, `min_sound`,
 * `pad_before`, `pad_after`, `max_region`, `min_region`, `keep_apart` and `alarm`. Invalid values
 * are refused, as is a change to any other but `model`, which is not read; the detector then goes
 * on as it was. */
NSR_API gboolean nsr_detector_update (NsrDetector *detector, const NsrSettings *settings,
                                      GError **error);
/* nsr_detector_update() for these three settings. */
NSR_API gboolean nsr_detector_adjust (NsrDetector *detector, gdouble threshold_db,
                                      gboolean auto_threshold, guint64 alarm, GError **error);

/* The threshold for the next frame to be analysed, in dB relative to full scale. With
 * NSR_REFERENCE_PEAK it is known once the stream is drained. For speech it is NSR_MIN_DB. */
NSR_API gdouble nsr_detector_get_threshold (const NsrDetector *detector);
/* The level of the latest window that is analysed, in dB relative to full scale, to about 1 dB. */
NSR_API gdouble nsr_detector_get_level (const NsrDetector *detector);
/* Where the silence began that the alarm measures: the end of the latest sound so far, or 0. */
NSR_API guint64 nsr_detector_get_silence_start (const NsrDetector *detector);
/* The levels of all audio analysed since nsr_detector_new(), across resets. */
NSR_API void nsr_detector_get_levels (const NsrDetector *detector, NsrLevels *levels);
/* Where the analysis runs: never NSR_BACKEND_AUTO. If auto has chosen a GPU, the first audio
 * confirms that or moves the analysis to the CPU. */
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
  guint64 reserved[8];
} NsrBatchSettings;

typedef enum {
  NSR_MEMORY_HOST,
  NSR_MEMORY_GPU,
} NsrMemory;

typedef enum {
  NSR_LAYOUT_INTERLEAVED,
  /* Within a clip, one channel follows the other. Each takes `stride` samples, or the clip's length
   * if the clips are packed: a tensor of clips by channels by frames. */
  NSR_LAYOUT_PLANAR,
} NsrLayout;

typedef struct {
  gconstpointer data;
  NsrMemory memory; /* where `data` is */
  gsize count;
  const guint64 *lengths; /* `count` lengths in host memory; NULL if each clip is `stride` long */
  guint64 stride;         /* frames from one clip's start to the next; 0 if they are packed */
  NsrLayout layout;
  guint64 reserved[4];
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

typedef struct {
  guint64 start;
  guint64 end;
} NsrRegion;

typedef struct NsrRegionBatch NsrRegionBatch;

/* Finds in each clip the regions that an NsrDetector with these settings finds. `backend` auto runs
 * where the clips are; `alarm` and `batch` are not used. */
NSR_API NsrRegionBatch *nsr_region_batch_new (const NsrSettings *settings, GError **error);
NSR_API void nsr_region_batch_free (NsrRegionBatch *batch);
/* Returns when the regions are known. GPU work is queued on `stream`, as for nsr_batch_run(). */
NSR_API gboolean nsr_region_batch_run (NsrRegionBatch *batch, const NsrClips *clips,
                                       gpointer stream, GError **error);
/* The `count` regions of one clip of the last run, which has succeeded. They are in host memory,
 * and valid until the next run. */
NSR_API const NsrRegion *nsr_region_batch_get (const NsrRegionBatch *batch, gsize clip,
                                               gsize *count);

/* ---- GPUs ---- */

/* Lines of text for a person: each vendor's runtime, its GPUs and the kernels chosen for each, or
 * what is missing. `devices` receives how many values of `device` are worth trying. Free the text
 * with g_free(). */
NSR_API gchar *nsr_gpu_describe (guint *devices);

/* A copy of `size` bytes in the memory of GPU `device`, for programs without a GPU library. */
NSR_API gpointer nsr_gpu_memory_new (guint device, gconstpointer data, gsize size, GError **error);
NSR_API void nsr_gpu_memory_free (guint device, gpointer memory);

/* Host memory that GPU `device` reads at the full speed of its link. */
NSR_API gpointer nsr_pinned_alloc (guint device, gsize size, GError **error);
NSR_API void nsr_pinned_free (guint device, gpointer memory);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (NsrDetector, nsr_detector_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NsrBatch, nsr_batch_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NsrRegionBatch, nsr_region_batch_free)

G_END_DECLS
