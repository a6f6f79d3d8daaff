/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the element's properties for a scenario, and tells the model what they mean. */
#pragma once

#include "choices.h"
#include "model.h"

typedef struct {
  GstElement *element;
  gboolean gives_threshold; /* for the element's whole life, since nothing takes it back */
  gboolean live;
  guint stop_after;
  Treatment treatment;
} Setup;

/* All of them, for an element that has had no audio. */
void setup_choose_all (Setup *setup, Choices *choices);
/* These two choose among those that can change while playing. */
void setup_choose_rule (Setup *setup, Choices *choices);
void setup_choose_treatment (Setup *setup, Choices *choices);

NsrSettings setup_get_settings (const Setup *setup, NsrFormat format, const GstAudioInfo *info);
