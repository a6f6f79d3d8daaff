# The kernels are built once for each instruction set, and nsr/cpu/dispatch.c picks one.
kernel_flags = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mfma', '-mf16c']
  kernel_flags += {'avx2': avx2_flags, 'avx512': avx2_flags + ['-mavx512f', '-mavx512bw']}
endif
kernel_libraries = []
foreach name, flags : kernel_flags
  kernel_libraries += static_library('nsr-kernels-' + name, 'cpu/kernels.c', 'cpu/highpass-kernel.c',
    c_args: flags + ['-DNSR_KERNELS_NAME=' + name],
    include_directories: root_inc,
    implicit_include_directories: false,
    dependencies: glib_dep,
    gnu_symbol_visibility: 'hidden')
endforeach

subdir('level')
subdir('speech')

nsr_deps = [glib_dep, math_dep, hip_deps, speech_deps]
nsr_static = static_library('nsr-internal',
  'backend.c', 'clips.c', 'detector.c', 'error.c', 'events.c', 'filter.c', 'front.c', 'queue.c',
  'region-batch.c', 'settings.c', 'span-batch.c', 'threads.c',
  'rule/cuts.c', 'rule/gather.c', 'rule/rule.c',
  'cpu/clip.c', 'cpu/clip-source.c', 'cpu/cpu.c', 'cpu/dispatch.c', 'cpu/highpass.c',
  'cpu/samples.c', 'cpu/scan.c', 'cpu/search.c', 'cpu/span-finder.c', 'cpu/streamer.c',
  level_sources, hip_sources, speech_sources,
  include_directories: root_inc,
  implicit_include_directories: false,
  dependencies: nsr_deps,
  link_whole: kernel_libraries + level_libraries + speech_libraries,
  gnu_symbol_visibility: 'hidden')
nsr_internal_dep = declare_dependency(
  link_with: nsr_static, include_directories: root_inc, dependencies: nsr_deps)

if get_option('wheel')
  subdir_done()
endif

nsr_shared = shared_library('nsr',
  link_whole: nsr_static, dependencies: nsr_deps, version: '1.0.0', install: true)
nsr_dep = declare_dependency(
  link_with: nsr_shared, include_directories: root_inc, dependencies: glib_dep)

install_headers('nsr.h', subdir: 'nsr')
import('pkgconfig').generate(nsr_shared,
  description: 'Finds the non-silent regions of audio', requires: 'glib-2.0')
