# docker compose -f compose.yaml -f compose.gpu.yaml up
services:
  graphtalk:
    build:
      args:
        EXTRAS: "[cuda]"
    image: graphtalk:0.1.0-cuda
    environment:
      GRAPHTALK_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
