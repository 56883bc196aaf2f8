"""Reading C++ and CUDA text: masks, directives, brackets, functions, launches, trees."""
