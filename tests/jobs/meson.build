test('example-check', nsr_check_example, env: tool_test_env, depends: nsr_plugin, suite: 'element')

# The distribution's Python has the GStreamer bindings; another one on PATH may not.
test('element-recipes', find_program('/usr/bin/python3', 'python3'),
  args: ['-m', 'unittest', 'test_recipes'],
  workdir: meson.current_source_dir(),
  env: gst_test_variables + {'PYTHONPATH': meson.project_source_root() / 'tests/tool'},
  depends: nsr_plugin, suite: ['element', 'long'], timeout: 600)

foreach name, suites : {'examples': ['examples']}
  test('tool-' + name, find_program('python3'),
    args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: tool_test_env,
    depends: [gst_nsr, gst_examples, nsr_plugin],
    suite: ['tool', suites],
    timeout: 600)
endforeach
