json_dep = dependency('json-glib-1.0', required: get_option('tools'), disabler: true)
subdir('media')
subdir('plot')

cli_sources = files(
  'cli/console.c', 'cli/cut-command.c', 'cli/job.c', 'cli/json-line.c', 'cli/main.c',
  'cli/options.c', 'cli/plot-command.c', 'cli/property-options.c', 'cli/typed-time.c')
corpus_sources = files(
  'corpus/manifest.c', 'corpus/name-list.c', 'corpus/plan.c', 'corpus/resume.c',
  'corpus/shared-log.c', 'corpus/walk.c')
list_sources = files(
  'lists/cut-list.c', 'lists/edl.c', 'lists/filter-script.c', 'lists/list.c', 'lists/mlt.c')

# The element is linked in, so that the tool runs from the build tree and from any prefix.
gst_nsr = executable('gst-nsr',
  'fail.c', 'output-set.c', cli_sources, corpus_sources, list_sources, media_sources, plot_sources,
  objects: nsr_plugin.extract_all_objects(recursive: false),
  dependencies: [gst_deps, nsr_internal_dep, json_dep, media_deps, plot_deps],
  install: true)
if not is_disabler(gst_nsr)
  install_man('gst-nsr.1')
endif
