/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a vendor's runtime library. */
#pragma once

#include "hip/runtime.h"

/* A handle of dlopen(), or NULL with NSR_ERROR_NO_GPU. */
gpointer nsr_library_open (NsrVendor vendor, GError **error);
