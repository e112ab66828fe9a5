# Build from the repository's root: docker build -f docker/Dockerfile -t graphtalk:0.1.0 .
FROM python:3.11-slim-bookworm AS build

# "[cuda]" adds NVIDIA's CUDA and cuDNN libraries. The host supplies the driver.
ARG EXTRAS=""
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/graphtalk \
    && /opt/graphtalk/bin/pip wheel --no-deps --wheel-dir dist . \
    && /opt/graphtalk/bin/pip install --constraint constraints.txt --constraint constraints-cuda.txt \
        "$(echo dist/*.whl)${EXTRAS}"

FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --create-home graphtalk
COPY --from=build /opt/graphtalk /opt/graphtalk
# GKE mounts the GPU's driver under /usr/local/nvidia, and leaves it to the image to look there.
ENV PATH=/opt/graphtalk/bin:$PATH \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib:/usr/local/nvidia/lib64 \
    GRAPHTALK_HOST=0.0.0.0 \
    GRAPHTALK_PORT=8000 \
    ORT_DISABLE_TELEMETRY=1 \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/graphtalk
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['GRAPHTALK_PORT'])); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["graphtalk"]
CMD ["serve"]
