foreach name : ['auto-threshold', 'levels']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: nsr_harness_dep),
    suite: 'nsr', timeout: 300)
endforeach
