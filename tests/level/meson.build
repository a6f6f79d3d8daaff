level_scene = static_library('level-scene', 'scene.c', dependencies: nsr_harness_dep)

foreach name : ['auto-threshold', 'levels', 'offset', 'recordings']
  program = executable('test-' + name, 'test-' + name + '.c',
    link_with: level_scene, dependencies: nsr_harness_dep)
  test(name, program, suite: 'nsr', timeout: 300)
  # It also shows that a GPU follows the same threshold as the CPU.
  if name == 'offset'
    nsr_backend_tests += {name: program}
  endif
endforeach
