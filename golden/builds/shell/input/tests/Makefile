run: run.cpp
	$(CXX) $< -L.. -lkernels -Wl,--allow-shlib-undefined -o $@
