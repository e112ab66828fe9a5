global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: graphtalk
    authorization:
      credentials_file: api-key
    static_configs:
      - targets: ["graphtalk:8000"]
