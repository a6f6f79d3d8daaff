/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "nsr/speech/onnx.h"

#include <math.h>
#include <string.h>

#include "nsr/speech/onnx.pb-c.h"

#define ONNX_FLOAT 1
#define REFUSE(error, ...) (g_set_error (error, NSR_ERROR, NSR_ERROR_MODEL, __VA_ARGS__), FALSE)

typedef Nsr__Onnx__Graph Graph;
typedef Nsr__Onnx__Tensor Tensor;

static void
free_message (gpointer message)
{
  protobuf_c_message_free_unpacked (message, NULL);
}

static const Tensor *
find_among (Tensor *const *tensors, gsize count, const gchar *suffix)
{
  for (gsize i = 0; i < count; i++)
    if (tensors[i]->name && g_str_has_suffix (tensors[i]->name, suffix))
      return tensors[i];
  return NULL;
}

/* A tensor is an initializer or the value of a Constant node. */
static const Tensor *
find_tensor (const Graph *graph, const gchar *suffix)
{
  const Tensor *found = find_among (graph->initializers, graph->n_initializers, suffix);

  for (gsize i = 0; !found && i < graph->n_nodes; i++)
    for (gsize j = 0; !found && j < graph->nodes[i]->n_attributes; j++) {
      const Nsr__Onnx__Attribute *attribute = graph->nodes[i]->attributes[j];

      found = find_among (attribute->tensors, attribute->n_tensors, suffix);
    }
  return found;
}

/* The file for two rates has the network for 16 kHz in the first branch of an If node. */
static const ProtobufCBinaryData *
find_first_branch (const Graph *graph)
{
  for (gsize i = 0; i < graph->n_nodes; i++)
    for (gsize j = 0; j < graph->nodes[i]->n_attributes; j++)
      if (g_strcmp0 (graph->nodes[i]->attributes[j]->name, "then_branch") == 0)
        return &graph->nodes[i]->attributes[j]->graph;
  return NULL;
}

/* Sizes, ended by a zero if there are under three. */
typedef gint64 Shape[3];

static gboolean
has_shape (const Tensor *tensor, const Shape shape)
{
  const gsize rank = shape[2] ? 3 : shape[1] ? 2 : 1;

  return tensor->n_dims == rank && memcmp (tensor->dims, shape, rank * sizeof *shape) == 0;
}

static gfloat
value_at (const Tensor *tensor, gsize index)
{
  union {
    guint32 bits;
    gfloat value;
  } number;

  if (!tensor->has_raw_data)
    return tensor->float_data[index];
  memcpy (&number, tensor->raw_data.data + index * sizeof number, sizeof number);
  number.bits = GUINT32_FROM_LE (number.bits);
  return number.value;
}

static gboolean
read_tensor (const Graph *graph, const gchar *name, const Shape shape, gfloat *values,
             GError **error)
{
  const Tensor *tensor = find_tensor (graph, name);
  const gsize count = shape[0] * MAX (shape[1], 1) * MAX (shape[2], 1);

  if (!tensor)
    return REFUSE (error, "it has no tensor %s", name);
  if (!has_shape (tensor, shape))
    return REFUSE (error, "its tensor %s has the wrong shape", name);
  if (tensor->data_type != ONNX_FLOAT)
    return REFUSE (error, "its tensor %s is not of 32-bit floats", name);
  if (tensor->has_raw_data ? tensor->raw_data.len != count * sizeof (gfloat)
                           : tensor->n_float_data != count)
    return REFUSE (error, "its tensor %s has the wrong number of values", name);
  for (gsize i = 0; i < count; i++) {
    values[i] = value_at (tensor, i);
    if (!isfinite (values[i]))
      return REFUSE (error, "its tensor %s has a value that is not finite", name);
  }
  return TRUE;
}

/* `taps` is 3 for a convolution and 0 for a matrix. */
static gboolean
read_layer (const Graph *graph, const gchar *name, NsrLayer layer, guint taps, gfloat *panels,
            GError **error)
{
  const guint step = MAX (taps, 1), first = taps ? NSR_LAYER_FIRST_TAP (layer) : 0;
  g_autofree gfloat *values = g_new (gfloat, layer.outputs * layer.inputs * step);

  if (!read_tensor (graph, name, (Shape){layer.outputs, layer.inputs, taps}, values, error))
    return FALSE;
  for (guint output = 0; output < layer.outputs; output++)
    for (guint input = 0; input < layer.inputs; input++)
      for (guint tap = 0; tap < NSR_LAYER_TAPS (layer); tap++)
        panels[NSR_WEIGHT_INDEX (layer, output, input, tap)] =
            values[(output * layer.inputs + input) * step + first + tap];
  return TRUE;
}

static gboolean
read_encoder (const Graph *graph, guint index, NsrLayer layer, gfloat *panels, gfloat *bias,
              GError **error)
{
  g_autofree gchar *weight_name = g_strdup_printf ("encoder.%u.reparam_conv.weight", index);
  g_autofree gchar *bias_name = g_strdup_printf ("encoder.%u.reparam_conv.bias", index);

  return read_layer (graph, weight_name, layer, 3, panels, error) &&
         read_tensor (graph, bias_name, (Shape){layer.outputs}, bias, error);
}

static gboolean
read_decoder (const Graph *graph, NsrWeights *weights, GError **error)
{
  const NsrLayer layer = NSR_GATE_LAYER;
  gfloat second_bias[NSR_GATES];

  if (!read_layer (graph, "decoder.rnn.weight_ih", layer, 0, weights->from_input, error) ||
      !read_layer (graph, "decoder.rnn.weight_hh", layer, 0, weights->from_hidden, error) ||
      !read_tensor (graph, "decoder.rnn.bias_ih", (Shape){NSR_GATES}, weights->gate_bias, error) ||
      !read_tensor (graph, "decoder.rnn.bias_hh", (Shape){NSR_GATES}, second_bias, error))
    return FALSE;
  for (guint i = 0; i < NSR_GATES; i++)
    weights->gate_bias[i] += second_bias[i];
  return read_tensor (graph, "decoder.decoder.2.weight", (Shape){1, NSR_UNITS, 1}, weights->decoder,
                      error) &&
         read_tensor (graph, "decoder.decoder.2.bias", (Shape){1}, &weights->decoder_bias, error);
}

#define BASIS "stft.forward_basis_buffer"

/* The file spells its transform out as a matrix. A fast one takes its place, so they must agree. */
static gboolean
read_transform (const Graph *graph, NsrWeights *weights, GError **error)
{
  g_autofree gfloat *basis = g_new (gfloat, 2 * NSR_BINS * NSR_DFT);
  gfloat circle[2][NSR_DFT];

  if (!read_tensor (graph, BASIS, (Shape){2 * NSR_BINS, 1, NSR_DFT}, basis, error))
    return FALSE;
  for (guint i = 0; i < NSR_DFT; i++) {
    circle[0][i] = cos (2 * G_PI * i / NSR_DFT);
    circle[1][i] = -sin (2 * G_PI * i / NSR_DFT);
    weights->hann[i] = (1 - cos (2 * G_PI * i / NSR_DFT)) / 2;
  }
  for (guint part = 0; part < 2; part++) {
    for (guint a = 0; a < NSR_RADIX; a++)
      for (guint b = 0; b < NSR_RADIX; b++)
        weights->twiddles[part][a][b] = circle[part][a * b];
    for (guint bin = 0; bin < NSR_BINS; bin++)
      for (guint i = 0; i < NSR_DFT; i++)
        if (fabsf (basis[(part * NSR_BINS + bin) * NSR_DFT + i] -
                   weights->hann[i] * circle[part][bin * i % NSR_DFT]) > 1e-6F)
          return REFUSE (error, "its tensor " BASIS " is not a Fourier transform");
  }
  return TRUE;
}

static gboolean
read_graph (const Graph *graph, NsrWeights *w, GError **error)
{
  return read_transform (graph, w, error) &&
         read_encoder (graph, 0, (NsrLayer) NSR_ENCODER_0, w->encoder_0, w->bias_0, error) &&
         read_encoder (graph, 1, (NsrLayer) NSR_ENCODER_1, w->encoder_1, w->bias_1, error) &&
         read_encoder (graph, 2, (NsrLayer) NSR_ENCODER_2, w->encoder_2, w->bias_2, error) &&
         read_encoder (graph, 3, (NsrLayer) NSR_ENCODER_3, w->encoder_3, w->bias_3, error) &&
         read_decoder (graph, w, error);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Nsr__Onnx__Model, free_message)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Graph, free_message)

gboolean
nsr_onnx_read (const guint8 *file, gsize size, NsrWeights *weights, GError **error)
{
  g_autoptr (Nsr__Onnx__Model) model = nsr__onnx__model__unpack (NULL, size, file);
  g_autoptr (Graph) branch = NULL;
  const ProtobufCBinaryData *packed;

  if (!model || model->n_graphs != 1)
    return REFUSE (error, "it is cut short, or is no ONNX file");
  packed = find_tensor (model->graphs[0], BASIS) ? NULL : find_first_branch (model->graphs[0]);
  if (packed && packed->len > 0)
    branch = nsr__onnx__graph__unpack (NULL, packed->len, packed->data);
  return read_graph (branch ? branch : model->graphs[0], weights, error);
}
