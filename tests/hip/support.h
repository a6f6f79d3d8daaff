/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the GPU tests share. */
#pragma once

#include "hip/device.h"
#include "tests/hip/stand-in/stand-in.h"
#include "tests/nsr/harness.h"

/* The stand-in that the environment selects, or NULL on a real GPU. */
StandIn *get_stand_in (void);

/* Makes a call of the runtime's table, which must succeed. */
#define GPU_CALL(gpu, ...) g_assert_true (NSR_CALL ((gpu)->runtime, NULL, __VA_ARGS__))

/* Opens a GPU, and makes it the thread's current one until end_visit(). */
NsrGpu *begin_visit (guint device, NsrVisit *visit);
void end_visit (NsrGpu *gpu, NsrVisit *visit);
