# Confined grading for macOS and Windows. See docs/security.md.
FROM debian:trixie-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libseccomp2 python3-venv tzdata \
    && rm -rf /var/lib/apt/lists/*

ENV PATH=/opt/venv/bin:$PATH LANG=C.UTF-8
# Further libraries that your assignments use: --build-arg LIBRARIES="pandas scikit-learn"
ARG LIBRARIES=""
COPY . /opt/regression-lab
# The jail is made in the layer of the libraries, where it can link to them rather than copy them.
RUN python3 -m venv /opt/venv \
    && pip install --no-cache-dir --constraint /opt/regression-lab/constraints.txt /opt/regression-lab $LIBRARIES \
    && python -m labutils.grading.execution.confinement

WORKDIR /course
ENTRYPOINT ["reglab"]
