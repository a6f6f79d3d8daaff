# nsr/speech adds these to libnsr if the speech detector is built.
speech_hip_sources = files('clip-source.c', 'gpu-network.c', 'runner.c')
kernel_headers += files(
  'encode.hpp', 'floats.hpp', 'preparation.h', 'prepare.hpp', 'recur.hpp', 'round.h', 'spectra.hpp',
  '../../nsr/speech/conditioning.h', '../../nsr/speech/fourier.h', '../../nsr/speech/layers.h')
