/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libFuzzer's entry for the reading of model files. A whole model is too large to fuzz well, so an
 * input is also written over a good one, at a place that its first bytes choose. */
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
  static Tensors *tensors;
  g_autoptr (GByteArray) file = NULL;
  const guint8 *near;
  const gchar *name;
  gsize at;

  read_model (data, size);
  if (size < 3 || data[0] >= 2 * N_TENSORS)
    return 0;
  if (!tensors)
    tensors = tensors_new_for_tone ();
  file = g_bytes_unref_to_array (tensors_pack (tensors, data[0] % 2, FLAW_NONE, 0));
  name = tensor_name (data[0] / 2);
  near = memmem (file->data, file->len, name, strlen (name));
  at = CLAMP (near - file->data + (gint8) data[1] / 2, 0, file->len);
  memcpy (file->data + at, data + 2, MIN (size - 2, file->len - at));
  read_model (file->data, file->len);
  return 0;
}
