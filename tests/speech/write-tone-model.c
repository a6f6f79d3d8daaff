/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* write-tone-model FILE: writes the model of tensors_new_for_tone(), for tests in other languages.
 */
#include "tests/speech/made-up.h"

int
main (int argc, char **argv)
{
  g_autofree Tensors *tensors = tensors_new_for_tone ();
  g_autoptr (GBytes) file = tensors_pack (tensors, FORM_BRANCHES, FLAW_NONE, 0);

  return argc != 2 || !g_file_set_contents (argv[1], g_bytes_get_data (file, NULL),
                                            g_bytes_get_size (file), NULL);
}
