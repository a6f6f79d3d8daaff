test_speaker = shared_module('gsttestspeaker', 'speaker.c', dependencies: gst_deps)

jobs_test_env = environment(gst_test_variables + {
  'GST_PLUGIN_PATH': nsr_plugin_dir + ':' + meson.current_build_dir(),
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'PYTHONPATH': meson.project_source_root() / 'tests/tool',
  'ASAN_OPTIONS': 'detect_leaks=0',
})
jobs_test_env.prepend('PATH', meson.project_build_root() / 'examples')
if have_speech
  jobs_test_env.set('NSR_TONE_MODEL', tone_model.full_path())
endif

test('example-check', nsr_check_example, env: jobs_test_env, depends: nsr_plugin, suite: 'element')

# The distribution's Python has the GStreamer bindings; another one on PATH may not. It is neither
# instrumented nor linked to another GStreamer, and builds of those kinds leave out the long suite.
foreach name : ['examples', 'live', 'network', 'player', 'recipes', 'reference']
  test('jobs-' + name, find_program('/usr/bin/python3', 'python3'),
    args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: jobs_test_env,
    depends: [gst_examples, nsr_plugin, test_speaker, tone_model],
    suite: ['jobs', 'long'],
    timeout: 600)
endforeach
