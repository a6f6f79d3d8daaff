/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the host and all kernels agree on. It is C, and includes nothing. */
#pragma once

typedef unsigned long long NsrU64;

enum {
  NSR_THREADS = 256 /* in a thread block, unless NSR_KERNELS says otherwise */
};

typedef enum {
  NSR_SIGNED,
  NSR_UNSIGNED,
  NSR_FLOATING,
} NsrNumber;

/* X (format, bytes, bits that count, kind of number). Each has its own energy kernel. */
#define NSR_ENCODINGS(X)                                                                           \
  X (S8, 1, 8, NSR_SIGNED)                                                                         \
  X (U8, 1, 8, NSR_UNSIGNED)                                                                       \
  X (S16, 2, 16, NSR_SIGNED)                                                                       \
  X (S24, 3, 24, NSR_SIGNED)                                                                       \
  X (S24_32, 4, 24, NSR_SIGNED)                                                                    \
  X (S32, 4, 32, NSR_SIGNED)                                                                       \
  X (F16, 2, 16, NSR_FLOATING)                                                                     \
  X (F32, 4, 32, NSR_FLOATING)                                                                     \
  X (F64, 8, 64, NSR_FLOATING)

typedef struct {
  unsigned size;
  unsigned bits;
  NsrNumber number;
} NsrEncoding;
