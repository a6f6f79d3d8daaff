/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/speech/made-up.h"

#include <glib/gstdio.h>
#include <math.h>

#include "nsr/speech/onnx.pb-c.h"

static const struct {
  const gchar *name;
  gsize offset, rank;
  gint64 shape[3];
  gdouble spread; /* of random values */
} layout[N_TENSORS] = {
    {"stft.forward_basis_buffer", offsetof (Tensors, basis), 3, {258, 1, 256}, 0},
    {"encoder.0.reparam_conv.weight", offsetof (Tensors, weight_0), 3, {128, 129, 3}, 0.5},
    {"encoder.0.reparam_conv.bias", offsetof (Tensors, bias_0), 1, {128}, 0.2},
    {"encoder.1.reparam_conv.weight", offsetof (Tensors, weight_1), 3, {64, 128, 3}, 0.12},
    {"encoder.1.reparam_conv.bias", offsetof (Tensors, bias_1), 1, {64}, 0.2},
    {"encoder.2.reparam_conv.weight", offsetof (Tensors, weight_2), 3, {64, 64, 3}, 0.2},
    {"encoder.2.reparam_conv.bias", offsetof (Tensors, bias_2), 1, {64}, 0.2},
    {"encoder.3.reparam_conv.weight", offsetof (Tensors, weight_3), 3, {128, 64, 3}, 0.3},
    {"encoder.3.reparam_conv.bias", offsetof (Tensors, bias_3), 1, {128}, 0.2},
    {"decoder.rnn.weight_ih", offsetof (Tensors, weight_ih), 2, {512, 128}, 0.3},
    {"decoder.rnn.weight_hh", offsetof (Tensors, weight_hh), 2, {512, 128}, 0.15},
    {"decoder.rnn.bias_ih", offsetof (Tensors, bias_ih), 1, {512}, 0.5},
    {"decoder.rnn.bias_hh", offsetof (Tensors, bias_hh), 1, {512}, 0.5},
    {"decoder.decoder.2.weight", offsetof (Tensors, weight_out), 3, {1, 128, 1}, 0.7},
    {"decoder.decoder.2.bias", offsetof (Tensors, bias_out), 1, {1}, 0.5},
};

const gchar *
tensor_name (guint index)
{
  return layout[index].name;
}

static gsize
count_values (guint index)
{
  return layout[index].shape[0] * MAX (layout[index].shape[1], 1) * MAX (layout[index].shape[2], 1);
}

static Tensors *
tensors_new (void)
{
  Tensors *tensors = g_new0 (Tensors, 1);

  for (guint bin = 0; bin < 129; bin++)
    for (guint i = 0; i < 256; i++) {
      const gdouble hann = pow (sin (G_PI * i / 256), 2), angle = 2 * G_PI * bin * i / 256;

      tensors->basis[bin][i] = hann * cos (angle);
      tensors->basis[129 + bin][i] = -hann * sin (angle);
    }
  return tensors;
}

Tensors *
tensors_new_random (GRand *random)
{
  Tensors *tensors = tensors_new ();

  for (guint index = 1; index < N_TENSORS; index++)
    for (gsize i = 0; i < count_values (index); i++)
      ((gfloat *) G_STRUCT_MEMBER_P (tensors, layout[index].offset))[i] =
          layout[index].spread * g_rand_double_range (random, -1, 1);
  return tensors;
}

/* The first channel of each layer carries how far the tone's bins outweigh the others. */
Tensors *
tensors_new_for_tone (void)
{
  Tensors *tensors = tensors_new ();

  for (gint bin = 0; bin < 129; bin++)
    tensors->weight_0[0][bin][1] = ABS (bin - SPOKEN_HZ * 256 / 16000) <= 2 ? 1 : -0.5;
  for (guint tap = 1; tap < 3; tap++)
    tensors->weight_1[0][0][tap] = tensors->weight_2[0][0][tap] = 1;
  tensors->weight_3[0][0][1] = 100;
  tensors->weight_ih[256][0] = 1;
  tensors->bias_ih[0] = tensors->bias_ih[384] = 20;
  tensors->bias_ih[128] = -20;
  tensors->weight_out[0] = 20;
  tensors->bias_out = -10;
  return tensors;
}

static GBytes *
pack (const ProtobufCMessage *message)
{
  guint8 *packed = g_malloc (protobuf_c_message_get_packed_size (message));

  return g_bytes_new_take (packed, protobuf_c_message_pack (message, packed));
}

static GBytes *
pack_graph (Nsr__Onnx__Graph *graph)
{
  Nsr__Onnx__Model model = NSR__ONNX__MODEL__INIT;

  model.n_graphs = 1;
  model.graphs = &graph;
  return pack (&model.base);
}

static Nsr__Onnx__Node
node_of (Nsr__Onnx__Attribute **attributes, gsize count)
{
  Nsr__Onnx__Node node = NSR__ONNX__NODE__INIT;

  node.n_attributes = count;
  node.attributes = attributes;
  return node;
}

/* The other branch comes first, as in Silero's file, and has the same names with other shapes. */
static GBytes *
pack_branches (Nsr__Onnx__Tensor **tensors)
{
  Nsr__Onnx__Attribute values[N_TENSORS], *value_list[N_TENSORS], arms[2], *arm_list[2];
  Nsr__Onnx__Node nodes[N_TENSORS], *node_list[N_TENSORS];
  Nsr__Onnx__Graph graph = NSR__ONNX__GRAPH__INIT;
  g_autoptr (GPtrArray) packed = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  for (guint i = 0; i < N_TENSORS; i++) {
    nsr__onnx__attribute__init (value_list[i] = &values[i]);
    values[i].n_tensors = 1;
    values[i].tensors = &tensors[i];
    *(node_list[i] = &nodes[i]) = node_of (&value_list[i], 1);
  }
  graph.n_nodes = N_TENSORS;
  graph.nodes = node_list;
  for (gint arm = 1; arm >= 0; arm--) {
    GBytes *branch = pack (&graph.base);

    g_ptr_array_add (packed, branch);
    nsr__onnx__attribute__init (arm_list[arm] = &arms[arm]);
    arms[arm].name = arm ? "then_branch" : "else_branch";
    arms[arm].has_graph = TRUE;
    arms[arm].graph.data = (guint8 *) g_bytes_get_data (branch, &arms[arm].graph.len);
    for (guint i = 0; i < N_TENSORS; i++)
      tensors[i]->raw_data.len = tensors[i]->n_dims = 0;
  }
  nodes[0] = node_of (arm_list, 2);
  graph.n_nodes = 1;
  return pack_graph (&graph);
}

GBytes *
tensors_pack (const Tensors *tensors, Form form, Flaw flaw, guint flawed)
{
  g_autofree guint32 *words = g_memdup2 (tensors, sizeof *tensors);
  Nsr__Onnx__Tensor messages[N_TENSORS], *list[N_TENSORS];
  Nsr__Onnx__Graph graph = NSR__ONNX__GRAPH__INIT;
  gint64 wrong_shape[3];

  if (flaw == FLAW_NAN)
    words[layout[flawed].offset / 4 + count_values (flawed) - 1] = 0x7fc00000;
  for (gsize i = 0; i < sizeof *tensors / 4; i++)
    words[i] = GUINT32_TO_LE (words[i]);
  for (guint i = 0; i < N_TENSORS; i++) {
    const Flaw own = i == flawed ? flaw : FLAW_NONE;

    nsr__onnx__tensor__init (list[i] = &messages[i]);
    messages[i].name = own == FLAW_MISSING ? NULL : (gchar *) layout[i].name;
    messages[i].n_dims = layout[i].rank;
    messages[i].dims = own == FLAW_SHAPE ? wrong_shape : (gint64 *) layout[i].shape;
    messages[i].has_data_type = messages[i].has_raw_data = TRUE;
    messages[i].data_type = own == FLAW_TYPE ? 6 : 1;
    messages[i].raw_data.data = (guint8 *) words + layout[i].offset;
    messages[i].raw_data.len = count_values (i) * 4 - (own == FLAW_LENGTH);
  }
  for (guint i = 0; i < 3; i++)
    wrong_shape[i] = layout[flawed].shape[i] + (i + 1 == layout[flawed].rank);
  if (form == FORM_BRANCHES)
    return pack_branches (list);
  graph.n_initializers = N_TENSORS;
  graph.initializers = list;
  return pack_graph (&graph);
}

gchar *
model_file_new (GBytes *contents)
{
  gchar *path = NULL;

  g_assert_true (g_close (g_file_open_tmp ("nsr-XXXXXX.onnx", &path, NULL), NULL));
  g_assert_true (g_file_set_contents_full (path, g_bytes_get_data (contents, NULL),
                                           g_bytes_get_size (contents), G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
  return path;
}

gchar *
model_file_new_for (const Tensors *tensors)
{
  g_autoptr (GBytes) contents = tensors_pack (tensors, FORM_INITIALIZERS, FLAW_NONE, 0);

  return model_file_new (contents);
}

void
model_file_free (ModelFile *path)
{
  g_unlink (path);
  g_free (path);
}
