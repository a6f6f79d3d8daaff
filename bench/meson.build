# scripts/bench builds and runs these.
bench_audio = files('audio.c')
bench_pump = files('pump.c')
executable('bench-batch', 'batch.c', bench_audio,
  dependencies: test_support_dep, build_by_default: false)
executable('bench-element', 'element.c', bench_audio, bench_pump,
  dependencies: [test_support_dep, gst_deps], build_by_default: false)

subdir('gpu')
