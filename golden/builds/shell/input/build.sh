#!/bin/bash
#SBATCH --gpus=1
set -eu
module load cuda/12.2
export PATH=/usr/local/cuda/bin:$PATH
export LD_LIBRARY_PATH="${CUDA_HOME}/lib64:${LD_LIBRARY_PATH:-}"

NVCC=${NVCC:-nvcc}
FLAGS="-O3 -arch=sm_80 -Xcompiler -fPIC"
LIBS=(-lcublas -lcurand)

if ! command -v nvcc >/dev/null; then
  echo "nvcc is missing" >&2
fi
cat <<END
nvcc -arch=sm_80 is what this runs
END
for source in *.cu; do
  $NVCC $FLAGS -c "$source" \
    -Xptxas -dlcm=cg
done
nvcc -shared *.o "${LIBS[@]}" -o libkernels.so
make -C tests ARCH=sm_80
nvprof ./tests/run
