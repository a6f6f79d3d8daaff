/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libFuzzer's entry for the reading of model files. No input grows into a whole model, so some are
 * also written over a good one, at a place that their first bytes choose. Only some: that is slow.
 */
#include <string.h>

#include "nsr/speech/onnx.h"
#include "tests/speech/made-up.h"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static void
read_model (const guint8 *file, gsize size)
{
  static NsrWeights weights;
  g_autoptr (GError) error = NULL;

  if (!nsr_onnx_read (file, size, &weights, &error))
    g_assert_error (error, NSR_ERROR, NSR_ERROR_MODEL);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  static GBytes *good[2];
  g_autoptr (GBytes) input = g_bytes_new_static (data, size);
  g_autoptr (GByteArray) file = NULL;
  const guint8 *near;
  const gchar *name;
  gsize at;

  read_model (data, size);
  if (size < 3 || data[0] >= 2 * N_TENSORS || g_bytes_hash (input) % 32 != 0)
    return 0;
  if (!good[data[0] % 2]) {
    g_autofree Tensors *tensors = tensors_new_for_tone ();

    good[data[0] % 2] = tensors_pack (tensors, data[0] % 2, FLAW_NONE, 0);
  }
  file = g_bytes_unref_to_array (g_bytes_ref (good[data[0] % 2]));
  name = tensor_name (data[0] / 2);
  near = memmem (file->data, file->len, name, strlen (name));
  at = CLAMP (near - file->data + (gint8) data[1] / 2, 0, file->len);
  memcpy (file->data + at, data + 2, MIN (size - 2, file->len - at));
  read_model (file->data, file->len);
  return 0;
}
