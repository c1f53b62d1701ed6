#!/usr/bin/env bash
# Gradescope runs this once, to build the image that grades every upload.
set -euo pipefail
root=${AUTOGRADER:-/autograder}

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends ca-certificates libseccomp2 python3-pip

# The image's own Python is too old, and Gradescope needs it as it is. uv fetches the course's.
python3 -m pip install --target "$root/tools" uv
export PATH="$root/tools/bin:$PATH" UV_PYTHON_INSTALL_DIR="$root/python" UV_NO_CACHE=1
cd "$root/source"
uv venv --python "$(cat python-version)" "$root/venv"
uv pip install --python "$root/venv" --compile-bytecode \
  --requirement requirements.txt --constraint constraints.txt

# The build fails here unless the model answers earn every automatic point.
bash run_autograder --prepare
