/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libnsr's errors as exceptions. */
#pragma once

#include "python/stable-abi.h"

gboolean nsr_py_add_exceptions (PyObject *module);

/* TRUE if there is no error. Otherwise raises and frees it. */
gboolean nsr_py_check (GError *error);
