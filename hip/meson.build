kernel_source = files('kernels/kernels.hip')
kernel_headers = files(
  'kernels/amdgcn.hpp', 'kernels/block.hpp', 'kernels/bounds.hpp', 'kernels/cells.hpp',
  'kernels/encoding.h', 'kernels/ends.hpp', 'kernels/energies.hpp', 'kernels/hits.hpp',
  'kernels/jobs.h', 'kernels/level.hip', 'kernels/mono.hpp', 'kernels/peak.hpp',
  'kernels/platform.hpp', 'kernels/runs.hpp', 'kernels/samples.hpp', 'kernels/scalar.hpp',
  'kernels/search.hpp', 'kernels/tiles.hpp', 'kernels/wave.hpp', 'kernels/windows.hpp',
  'kernels/offsets.hpp', 'kernels/sweep.hpp', '../nsr/level/probe.h', '../nsr/limit.h', 'speech/speech.hip')
hip_sources = files(
  'cover-finder.c', 'device.c', 'feeder.c', 'gpu-engine.c', 'images.c', 'launch.c', 'library.c',
  'memory.c', 'offset-remover.c', 'runtime.c', 'scratch.c', 'span-finder.c', 'table.c')
subdir('speech')

find_compilers = find_program('compilers.py')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('nvcc'))

# For each target, the command that compiles @INPUT@ for it.
gpu_compilers = {}
gpu_targets = {}
foreach vendor, how : {
  'AMD': {'option': 'hipcc', 'arguments': ['amd', get_option('amd_targets')]},
  'NVIDIA': {'option': 'nvcc', 'arguments': nvcc.found() ? ['nvidia', nvcc.full_path()] : []},
}
  targets = []
  if not get_option(how['option']).disabled() and how['arguments'].length() > 0
    found = run_command(find_compilers, how['arguments'], check: false)
    if found.returncode() != 0 or (get_option(how['option']).enabled() and found.stdout() == '')
      error('Cannot build the kernels for ' + vendor + ':\n' + found.stderr())
    endif
    foreach line : found.stdout() == '' ? [] : found.stdout().strip().split('\n')
      target = line.split(' is built by ')[0]
      command = line.split(' is built by ')[1].split('\t')
      # clang 19 warns of every generic target, with no switch to stop that.
      if vendor == 'AMD' and not target.endswith('-generic')
        command += ['-Wall', '-Wextra', get_option('werror') ? '-Werror' : []]
      endif
      gpu_compilers += {target: [command, '@INPUT@', '-o', '@OUTPUT@']}
      targets += target
    endforeach
  endif
  gpu_targets += {vendor: targets}
endforeach

kernel_images = []
foreach target, command : gpu_compilers
  kernel_images += custom_target('kernels.' + target,
    input: kernel_source, output: 'kernels.' + target, depend_files: kernel_headers,
    command: command)
endforeach

embed = find_program('embed.py')
hip_sources += custom_target('embedded.c', output: 'embedded.c', capture: true,
  command: [embed, 'nsr_images', kernel_images])
hip_deps = [cc.find_library('dl', required: false), dependency('threads')]

summary({
  'AMD': gpu_targets['AMD'].length() > 0 ? ' '.join(gpu_targets['AMD']) : 'none',
  'NVIDIA': gpu_targets['NVIDIA'].length() > 0 ? 'compute capability 7.5 and later' : 'none',
}, section: 'GPU kernels')
