nsr_harness = static_library('nsr-harness', 'harness.c', dependencies: test_support_dep)
nsr_harness_dep = declare_dependency(link_with: nsr_harness, dependencies: test_support_dep)

# These run on each set of CPU kernels here, and on the GPU from tests/hip.
nsr_backend_tests = {}
foreach name : ['detector', 'batch', 'region-batch', 'highpass']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: nsr_harness_dep)
  nsr_backend_tests += {name: program}
  foreach kernels : kernel_flags.keys()
    test(name + '-' + kernels, program,
      env: {'NSR_CPU_KERNELS': kernels}, suite: 'nsr', timeout: 300)
  endforeach
endforeach

foreach name : ['cuts', 'event-levels', 'update']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: nsr_harness_dep),
    suite: 'nsr', timeout: 300)
endforeach
