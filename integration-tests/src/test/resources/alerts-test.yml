# For promtool. Samples come at Prometheus's default of one a minute, and rules run between them, as they do on a server.
rule_files: [../../../../monitoring/alerts.yml]
evaluation_interval: 55s
tests:
  - name: work, idleness and short outages raise nothing
    interval: 1m
    input_series:
      - {series: 'connect_connector_running{connector="a",instance="w1"}', values: 1x30}
      - {series: 'connect_failed_tasks{connector="a",instance="w2"}', values: 0x30}
      - {series: 'connect_task_status{connector="a",task="0",status="running"}', values: 1x30}
      - {series: 'connect_task_status{connector="a",task="1",status="failed"}', values: _x5 1 stale}
      - {series: 'tenon_sink_retries{connector="busy"}', values: 0x5 9x24}
      - {series: 'tenon_sink_buffered_bytes{connector="busy"}', values: 900x30}
      - {series: 'tenon_sink_batches_written{connector="busy"}', values: 0+5x10 0+5x19}
      - {series: 'tenon_sink_buffered_bytes{connector="idle"}', values: 0x30}
      - {series: 'tenon_sink_batches_written{connector="idle"}', values: 7x30}
      - {series: 'tenon_sink_records_rejected{connector="a"}', values: 4x10 0x19}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="busy"}', values: 50x30}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="busy"}', values: 0+900x30}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="busy"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="busy"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="busy"}', values: 200x30}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="idle"}', values: 0x30}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="idle"}', values: 7x30}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="idle"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="idle"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="idle"}', values: 0+60000x30}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="catching-up"}', values: 50x30}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="catching-up"}', values: 0+900x30}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="catching-up"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="catching-up"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="catching-up"}', values: 9000000-100000x30}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="skipping"}', values: 50x30}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="skipping"}', values: 7x30}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="skipping"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="skipping"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="skipping"}', values: 200x30}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="briefly-locked"}', values: 0x9 5 5 0x18}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="briefly-locked"}', values: 0+9x9 81 81 90+9x18}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="briefly-locked"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="briefly-locked"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="briefly-locked"}', values: 200x9 50000 110000 200x18}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="(other)"}', values: 1x30}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="(other)"}', values: 0x30}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="(other)"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="(other)"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="(other)"}', values: -1x30}
      - {series: 'tenon_source_retries{connector="a"}', values: 0x5 9x24}
      - {series: 'tenon_source_cursor_held_ms{connector="a"}', values: 0+60000x4 0x25}
      - {series: 'tenon_query_lag{connector="catching-up"}', values: 9000000-100000x30}
      - {series: 'tenon_sql_lag{connector="catching-up"}', values: 9000000-100000x30}
      - {series: 'tenon_registry_retries{instance="w1"}', values: 0x5 1x24}
      - {series: 'tenon_lookup_numloadfailures{table="t"}', values: 2x30}
      - {series: 'tenon_topic_lookup_staleness_ms{topic="t"}', values: 0+60000x3 0x26}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []

  - name: an outage is told before the five minutes that fail the task
    interval: 1m
    input_series:
      - {series: 'tenon_sink_retries{connector="refused"}', values: 0x10 6+6x5}
      - {series: 'tenon_sink_retries{connector="silent"}', values: 0x16}
      - {series: 'tenon_sink_buffered_bytes{connector="silent"}', values: 900x16}
      - {series: 'tenon_sink_batches_written{connector="silent"}', values: 0+5x10 50x5}
      - {series: 'tenon_source_retries{connector="source"}', values: 0x10 6+6x5}
      - {series: 'tenon_query_retries{connector="query"}', values: 0x10 6+6x5}
    promql_expr_test:
      - expr: count by (alertname, connector) (ALERTS{alertstate="firing"})
        eval_time: 14m50s
        exp_samples:
          - {labels: '{alertname="SinkWaitsOutAnOutage",connector="refused"}', value: 1}
          - {labels: '{alertname="SinkWaitsOutAnOutage",connector="silent"}', value: 1}
          - {labels: '{alertname="SourceWaitsOutAnOutage",connector="source"}', value: 1}
          - {labels: '{alertname="SourceWaitsOutAnOutage",connector="query"}', value: 1}

  - name: a table's trouble is told by its name
    interval: 1m
    input_series:
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="locked"}', values: 0x16 5x13}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="locked"}', values: 0+9x16 144x13}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="locked"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="locked"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="locked"}', values: 200x16 60000+60000x13}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="never-written"}', values: 0x16 5x13}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="never-written"}', values: 0x30}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="never-written"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="never-written"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="never-written"}', values: -1x30}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="slow"}', values: 50x30}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="slow"}', values: 0+900x30}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="slow"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="slow"}', values: 0x30}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="slow"}', values: 400000+20000x30}
      - {series: 'tenon_sink_table_waiting_changes{connector="shop",task="0",table="refusing"}', values: 0x30}
      - {series: 'tenon_sink_table_rows_written{connector="shop",task="0",table="refusing"}', values: 0+9x30}
      - {series: 'tenon_sink_table_rows_deleted{connector="shop",task="0",table="refusing"}', values: 0x30}
      - {series: 'tenon_sink_table_records_rejected{connector="shop",task="0",table="refusing"}', values: 0x17 1x12}
      - {series: 'tenon_sink_table_last_change_age_ms{connector="shop",task="0",table="refusing"}', values: 200x30}
      - {series: 'tenon_sink_table_stopped_partitions{connector="shop",task="0",table="renamed"}', values: 0x17 1x12}
      - {series: 'tenon_sink_table_stopped_partitions{connector="shop",task="0",table="settled"}', values: 0x19 1 0x9}
      - {series: 'tenon_sink_records_rejected{connector="shop",task="0"}', values: 0x17 1x12}
    promql_expr_test:
      - expr: count by (alertname, table) (ALERTS{alertstate="firing"})
        eval_time: 20m30s
        exp_samples:
          - {labels: '{alertname="TableIsNotWritten",table="locked"}', value: 1}
          - {labels: '{alertname="TableIsNotWritten",table="never-written"}', value: 1}
          - {labels: '{alertname="TableIsStopped",table="renamed"}', value: 1}
          - {labels: '{alertname="TableFallsBehind",table="slow"}', value: 1}
          - {labels: '{alertname="BadRecords",table="refusing"}', value: 1}

  - name: each other trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'connect_failed_tasks{connector="a"}', values: 0x17 1x2}
      - {series: 'connect_task_status{connector="a",task="0",status="failed"}', values: _x18 1x2}
      - {series: 'connect_task_status{connector="hidden",task="0",status="failed"}', values: _x16 1x4}
      - {series: 'connect_failed_tasks{connector="hidden"}', values: 0x20}
      - {series: 'connect_connector_running{connector="b"}', values: 1x20}
      - {series: 'tenon_registry_retries{instance="w1"}', values: 0x18 9 18}
      - {series: 'tenon_sink_records_rejected{connector="a"}', values: 0x17 1x2}
      - {series: 'tenon_source_records_rejected{connector="b"}', values: 0x17 1x2}
      - {series: 'tenon_query_records_rejected{connector="c"}', values: 0x17 1x2}
      - {series: 'connect_records_skipped{connector="d"}', values: 0x17 1x2}
      - {series: 'tenon_source_cursor_held_ms{connector="a"}', values: 0+60000x20}
      - {series: 'tenon_query_lag{connector="a"}', values: 200000+1000x20}
      - {series: 'tenon_sql_records_late{connector="a"}', values: 0x17 1x2}
      - {series: 'tenon_sql_lag{connector="a"}', values: 200000+1000x20}
      - {series: 'tenon_lookup_numloadfailures{table="t"}', values: 0x17 1x2}
      - {series: 'tenon_topic_lookup_staleness_ms{topic="t"}', values: 0+60000x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m30s
        exp_samples:
          - {labels: '{alertname="TaskFailed"}', value: 1}
          - {labels: '{alertname="TaskDiedUnreported"}', value: 1}
          - {labels: '{alertname="RecordsAreLate"}', value: 1}
          - {labels: '{alertname="ConnectorHasNoTasks"}', value: 1}
          - {labels: '{alertname="RegistryIsAway"}', value: 1}
          - {labels: '{alertname="BadRecords"}', value: 4}
          - {labels: '{alertname="CursorHeldBack"}', value: 1}
          - {labels: '{alertname="QueryFallsBehind"}', value: 1}
          - {labels: '{alertname="ScriptFallsBehind"}', value: 1}
          - {labels: '{alertname="LookupFails"}', value: 1}
          - {labels: '{alertname="TopicTableIsStale"}', value: 1}
