app: main.cu
	nvcc --default-stream per-thread main.cu -o app
