/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What libnsr's tests share. The environment says what they run on:
 *
 *   NSR_TEST_BACKEND=hip   the GPU; the program is skipped if none opens
 *   NSR_CPU_KERNELS        these CPU kernels; the program is skipped if they cannot run here
 *   NSR_TEST_ROUNDS        random rounds, in percent of the usual number
 *   NSR_TEST_MAX_FRAMES    the longest random signal
 *   NSR_TEST_SEED          the first round's seed */
#pragma once

#include "tests/support/reference.h"

#define TEST_RATE 16000
#define EVENT(events, index) g_array_index (events, NsrEvent, index)

void harness_init (int *argc, char ***argv);
NsrBackend harness_backend (void);
gsize harness_max_frames (void);
/* Adds a test that calls `round` many times, each with its own seed, which a failure prints. */
void harness_add_random (const gchar *path, void (*round) (GRand *random), guint rounds);

/* The defaults for mono at TEST_RATE, but for a fixed threshold of -60 dB, on the backend under
 * test. */
NsrSettings harness_settings (NsrFormat format);
/* Random settings for steps 1 to 5 and the alarm, and a signal that exercises them. */
Signal *random_case (NsrSettings *settings, GRand *random);

NsrDetector *new_detector (const NsrSettings *settings);
void feed (NsrDetector *detector, const Signal *signal, gsize from, gsize to);
/* Appends the waiting events. */
void take_events (NsrDetector *detector, GArray *events);
/* Drains, and returns the waiting events. */
GArray *drain (NsrDetector *detector);
/* The events of a whole signal, fed at once. */
GArray *detect (const Signal *signal, const NsrSettings *settings);
/* The same in random pieces, some digital silence as holes. It checks the promises of
 * nsr_detector_get_decided() and nsr_detector_get_delay() on the way. */
GArray *detect_in_pieces (NsrDetector *detector, const Signal *signal, GRand *random);

/* The events of one type, as an array of Range. */
GArray *ranges_of (const GArray *events, NsrEventType type);
void assert_same_ranges (const GArray *found, const GArray *expected);
void assert_same_events (const GArray *found, const GArray *expected);
/* Checks the regions among `events` against text such as "0-10 25-30". */
void assert_regions (const GArray *events, const gchar *expected);
/* Checks that a call failed with NSR_ERROR_INVALID and named `cause`, and clears the error. */
void assert_refusal (gboolean result, GError **error, const gchar *cause);
