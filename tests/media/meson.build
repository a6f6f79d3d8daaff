media_tests = {
  'advice': [],
  'cuts': [],
  'inputs': [],
  'large': ['long'],
  'matrix': [],
  'outputs': [],
  'plot': [],
  'tags': [],
  'timeline': [],
}
foreach name, suites : media_tests
  test('media-' + name, find_program('python3'),
    args: ['-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: tool_test_env,
    depends: gst_nsr,
    suite: ['tool', 'media', suites],
    timeout: 600)
endforeach
