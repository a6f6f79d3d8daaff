gst_app_dep = dependency('gstreamer-app-1.0')
gst_examples = [
  executable('nsr-utterances', 'nsr-utterances.c', dependencies: gst_app_dep),
  executable('nsr-cue-points', 'nsr-cue-points.c', dependencies: gst_deps),
  executable('nsr-dead-air', 'nsr-dead-air.c', dependencies: gst_deps),
  executable('nsr-player', 'nsr-player.c', dependencies: gst_deps),
]
nsr_check_example = executable('nsr-check', 'nsr-check.c',
  dependencies: dependency('gstreamer-check-1.0', required: get_option('tests'), disabler: true))
nsr_batch_example = executable('nsr-batch', 'nsr-batch.c', dependencies: nsr_dep)
