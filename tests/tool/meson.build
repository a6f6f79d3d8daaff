under_asan = get_option('b_sanitize').contains('address')

tool_test_env = environment(gst_test_variables + {
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  # What a program that is not instrumented needs in order to load the plugin.
  'NSR_PRELOAD': under_asan
    ? run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true).stdout().strip() : '',
  # Telling our leaks from those of GLib and the plugins is slow, so only test_leaks.py does it.
  'ASAN_OPTIONS': 'detect_leaks=0',
  'PYTHONPATH': meson.current_source_dir(),
})
tool_test_env.prepend('PATH',
  meson.project_build_root() / 'tools', meson.project_build_root() / 'examples')

tool_tests = {
  'corpora': [],
  'editors': [],
  'list': [],
  'manual': [],
  'safety': [],
}
if under_asan
  tool_tests += {'leaks': []}
endif
foreach name, suites : tool_tests
  test('tool-' + name, find_program('python3'),
    args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: tool_test_env,
    depends: [gst_nsr, gst_examples, nsr_plugin],
    suite: ['tool', suites],
    timeout: 600)
endforeach
