# The module runs on every Python from 3.11 on, whichever of them it was built with.
python = import('python').find_installation(required: get_option('python'))
python_dep = dependency('', required: false)
if python.found()
  python_dep = python.dependency(version: '>= 3.11', required: get_option('python'))
endif
has_python = python_dep.found() and cc.has_header('Python.h', dependencies: python_dep,
  required: get_option('python'))
summary('Python module', has_python, bool_yn: true)
if not has_python
  subdir_done()
endif

python_sources = files('arguments.c', 'array-audio.c', 'array.c', 'detector-type.c',
  'exceptions.c', 'module.c', 'regions.c', 'spans.c', 'spares.c')
subdir('nsr')
