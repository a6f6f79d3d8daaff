/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notices by a clock that input has stopped coming. It waits in a thread of its own,
 * which exists only once there has been something to wait for. Functions are for any thread. */
#pragma once

#include <gst/gst.h>

typedef struct GstNsrWatchdog GstNsrWatchdog;

/* Called in the watchdog's thread, with the stream lock of its pad held, unless that is flushing.
 * It returns 0, or a longer timeout for the same wait. */
typedef GstClockTime (*GstNsrStallFunc) (gpointer data, GstClockTime waited);

/* `pad` outlives it. */
GstNsrWatchdog *gst_nsr_watchdog_new (GstPad *pad, GstNsrStallFunc on_stall, gpointer data);
void gst_nsr_watchdog_free (GstNsrWatchdog *self);

/* Another clock starts the wait anew, and NULL suspends it. */
void gst_nsr_watchdog_set_clock (GstNsrWatchdog *self, GstClock *clock);
/* Starts the wait anew, for one call after `timeout`; for none if that is 0. */
void gst_nsr_watchdog_arm (GstNsrWatchdog *self, GstClockTime timeout);
/* Disarms it, lets go of the clock and ends the thread. The caller does not hold the stream lock.
 */
void gst_nsr_watchdog_stop (GstNsrWatchdog *self);
