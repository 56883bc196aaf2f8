size.o: size.cpp
	$(CXX) -I$(CUDA_INCLUDE) -c size.cpp
