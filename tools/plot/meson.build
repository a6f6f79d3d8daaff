plot_deps = []
foreach module : ['cairo-png', 'cairo-svg']
  plot_deps += dependency(module, required: get_option('tools'), disabler: true)
endforeach

plot_sources = files('chart.c', 'envelope.c', 'plot.c')
