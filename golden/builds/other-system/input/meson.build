# Built with nvcc.
project('demo', 'cuda')
executable('demo', 'main.cu')
