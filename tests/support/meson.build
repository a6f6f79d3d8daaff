test_support = static_library('test-support', 'reference.c', 'signals.c', dependencies: nsr_internal_dep)
test_support_dep = declare_dependency(link_with: test_support, dependencies: nsr_internal_dep)
