tool_deps = [dependency('glib-2.0', version: '>= 2.68', required: get_option('tools'), disabler: true)]
foreach module : ['gstreamer-pbutils-1.0', 'json-glib-1.0', 'cairo-png', 'cairo-svg']
  tool_deps += dependency(module, required: get_option('tools'), disabler: true)
endforeach

subdir('media')
subdir('plot')

# The element is linked in, so that the tool runs from the build tree and from any prefix.
gst_nsr = executable('gst-nsr',
  'analysis.c', 'chart.c', 'console.c', 'cut.c', 'decoder.c', 'elements.c', 'encoder.c',
  'envelope.c', 'error.c', 'flac-quirks.c', 'job.c', 'list.c', 'main.c', 'options.c', 'output.c', 'output-set.c',
  'plot.c', 'samples.c', 'settings.c', 'summary.c', 'wav.c', 'wav-quirks.c', 'writer.c',
  media_sources, plot_sources,
  objects: nsr_plugin.extract_all_objects(recursive: false),
  dependencies: [gst_deps, nsr_internal_dep, tool_deps, media_deps, plot_deps],
  install: true)
if not is_disabler(gst_nsr)
  install_man('gst-nsr.1')
endif
