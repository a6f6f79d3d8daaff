kernel_source = files('kernels/kernels.hip')
kernel_headers = files(
  'kernels/block.hpp', 'kernels/bounds.hpp', 'kernels/energies.hpp', 'kernels/hits.hpp',
  'kernels/job.h', 'kernels/platform.hpp', 'kernels/runs.hpp', 'kernels/samples.hpp',
  'kernels/scalar.hpp', 'kernels/search.hpp', 'kernels/tiles.hpp', 'kernels/wave.hpp',
  'kernels/windows.hpp', '../nsr/limit.h')
kernel_args = ['-O3', '-std=c++17', '-I' + meson.project_source_root()]

# For each target, the command that compiles kernels for it.
gpu_compilers = {}

hipcc = find_program('hipcc', '/opt/rocm/bin/hipcc', required: get_option('hipcc'))
amd_targets = []
if hipcc.found()
  amd_targets = get_option('amd_targets')
  if amd_targets.length() == 0
    foreach target : ['gfx906', 'gfx908', 'gfx90a', 'gfx942', 'gfx950', 'gfx1030', 'gfx1100',
        'gfx1101', 'gfx1102', 'gfx1150', 'gfx1151', 'gfx1200', 'gfx1201']
      # With -### an older hipcc reports a missing device library, and still succeeds. It also
      # leaves a temporary folder behind.
      probe = run_command(hipcc, '--genco', '--offload-arch=' + target, '-###', kernel_source,
        env: {'TMPDIR': meson.current_build_dir()}, check: false)
      if probe.returncode() == 0 and not probe.stderr().contains('error:')
        amd_targets += target
      endif
    endforeach
  endif
  foreach target : amd_targets
    gpu_compilers += {target: [hipcc, '--genco', '--no-gpu-bundle-output',
      '--offload-arch=' + target, '-Wall', '-Wextra', get_option('werror') ? '-Werror' : []]}
  endforeach
endif

# Machine code for Ampere, Ada and Hopper. The driver compiles the PTX for any other GPU.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('nvcc'))
if nvcc.found()
  gpu_compilers += {'nvidia': [nvcc, '-x', 'cu', '-fatbin',
    '-gencode', 'arch=compute_75,code=[compute_75,sm_80]',
    '-gencode', 'arch=compute_90,code=[compute_90,sm_90]']}
endif

kernel_images = []
foreach target, compiler : gpu_compilers
  kernel_images += custom_target('kernels.' + target,
    input: kernel_source, output: 'kernels.' + target, depend_files: kernel_headers,
    command: [compiler, kernel_args, '@INPUT@', '-o', '@OUTPUT@'])
endforeach

embed = find_program('embed.py')
hip_sources = files(
  'batch.c', 'device.c', 'engine.c', 'feeder.c', 'images.c', 'launch.c', 'runtime.c')
hip_sources += custom_target('embedded.c', output: 'embedded.c', capture: true,
  command: [embed, 'nsr_images', kernel_images])
hip_deps = [cc.find_library('dl', required: false), dependency('threads')]

summary({
  'AMD (hipcc)': amd_targets.length() > 0 ? ' '.join(amd_targets) : 'none',
  'NVIDIA (nvcc)': nvcc.found() ? 'compute capability 7.5 and later' : 'none',
}, section: 'GPU kernels')
