/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* run-network MODEL cpu|hip: reads the rows of one stream as floats, and writes the network's
 * probability for each. */
#include <stdio.h>

#include "nsr/backend.h"
#include "nsr/speech/network.h"

int
main (int argc, char **argv)
{
  const NsrBackendTable *backend =
      argc == 3 && g_str_equal (argv[2], "hip") ? &nsr_hip_backend : &nsr_cpu_backend;
  g_autoptr (GError) error = NULL;
  g_autoptr (NsrSpeechModel) model = nsr_speech_model_open (argv[1], &error);
  NsrNetwork *network = model ? backend->new_network (model, 0, 256, &error) : NULL;
  gsize count;

  while (network &&
         (count = fread (network->rows, sizeof *network->rows, network->capacity, stdin)) > 0 &&
         network->run (network, count, &error))
    (void) fwrite (network->probabilities, sizeof (gfloat), count, stdout);
  if (network)
    network->free (network);
  if (error)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
