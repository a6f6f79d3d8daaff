/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Models of Silero's shape with made-up weights, and their ONNX files. */
#pragma once

#include <glib.h>

/* As PyTorch lays them out. */
typedef struct {
  gfloat basis[258][256];
  gfloat weight_0[128][129][3], bias_0[128];
  gfloat weight_1[64][128][3], bias_1[64];
  gfloat weight_2[64][64][3], bias_2[64];
  gfloat weight_3[128][64][3], bias_3[128];
  gfloat weight_ih[512][128], weight_hh[512][128], bias_ih[512], bias_hh[512];
  gfloat weight_out[128], bias_out;
} Tensors;

#define N_TENSORS 15
#define SPOKEN_HZ 1000

/* Its probabilities are spread between 0 and 1, and depend on every weight. */
Tensors *tensors_new_random (GRand *random);
/* It takes a tone of SPOKEN_HZ for speech, and nothing else. It remembers nothing. */
Tensors *tensors_new_for_tone (void);

typedef enum {
  FORM_INITIALIZERS, /* as silero_vad_16k_op15.onnx */
  FORM_BRANCHES,     /* as silero_vad.onnx */
} Form;

typedef enum {
  FLAW_NONE,
  FLAW_MISSING,
  FLAW_SHAPE,
  FLAW_TYPE,
  FLAW_LENGTH,
  FLAW_NAN,
  N_FLAWS,
} Flaw;

const gchar *tensor_name (guint index);
/* The file, with `flaw` in the tensor of index `flawed`. */
GBytes *tensors_pack (const Tensors *tensors, Form form, Flaw flaw, guint flawed);
/* Writes a new temporary file, which model_file_free() removes. */
gchar *model_file_new (GBytes *contents);
gchar *model_file_new_for (const Tensors *tensors);

typedef gchar ModelFile;
void model_file_free (ModelFile *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ModelFile, model_file_free)
