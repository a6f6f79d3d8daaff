test('install', find_program('python3'),
  args: ['-m', 'unittest', 'test_install'],
  workdir: meson.current_source_dir(), env: tool_test_env, suite: 'install', timeout: 900)
