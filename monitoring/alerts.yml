# Prometheus rules for the names that jmx-exporter.yml gives. They need a scrape at least once a minute.
groups:
  - name: tenon-connect
    rules:
      - alert: TaskFailed
        expr: connect_failed_tasks > 0
        for: 1m
        annotations:
          summary: "{{ $labels.connector }} has a failed task. Mend the cause in its status, and restart it"
      - alert: TaskDiedUnreported
        # Only its own worker knows, since another has written the task's status.
        expr: connect_task_status{status="failed"} unless on (connector) connect_failed_tasks > 0
        for: 2m
        annotations:
          summary: "Task {{ $labels.task }} of {{ $labels.connector }} is dead, whatever its status says. Restart it"
      - alert: ConnectorHasNoTasks
        # A worker counts a connector's tasks only while it has one of them.
        expr: connect_connector_running unless on (connector) connect_failed_tasks
        for: 5m
        annotations:
          summary: "{{ $labels.connector }} runs with no tasks. Change tasks.max and change it back"
      - alert: SinkWaitsOutAnOutage
        # One try at a silent server can take minutes, in which no retry is counted.
        expr: >
          increase(tenon_sink_retries[2m30s]) > 0
          or (tenon_sink_buffered_bytes > 0 and tenon_sink_batches_written == tenon_sink_batches_written offset 1m)
        for: 3m
        annotations:
          summary: "{{ $labels.connector }} cannot write, and fails after retry.timeout.ms"
      - alert: TableIsNotWritten
        # An age of -1 means that the task has not written the table yet. Changes that are skipped count
        # only in the age. Records that need no table, such as heartbeats, pass through "(other)".
        expr: >
          tenon_sink_table_waiting_changes{table!="(other)"} > 0
          and tenon_sink_table_rows_written == tenon_sink_table_rows_written offset 1m
          and tenon_sink_table_rows_deleted == tenon_sink_table_rows_deleted offset 1m
          and tenon_sink_table_records_rejected == tenon_sink_table_records_rejected offset 1m
          unless tenon_sink_table_last_change_age_ms >= 0 < 60000
        for: 2m
        annotations:
          summary: "Changes wait for {{ $labels.table }} in {{ $labels.connector }}. The worker's log says why"
      - alert: TableIsStopped
        expr: tenon_sink_table_stopped_partitions > 0
        for: 1m
        annotations:
          summary: "{{ $labels.connector }} has stopped {{ $labels.table }} at a schema change. The worker's log asks what it was"
      - alert: TableFallsBehind
        # The last change of an idle table grows old too, so the table must be being written.
        expr: >
          tenon_sink_table_last_change_age_ms > 300000 and deriv(tenon_sink_table_last_change_age_ms[10m]) > 0
          and increase(tenon_sink_table_rows_written[5m]) + increase(tenon_sink_table_rows_deleted[5m]) > 0
        for: 15m
        annotations:
          summary: "{{ $labels.connector }} writes {{ $labels.table }} more slowly than its source changes"
      - alert: SourceWaitsOutAnOutage
        expr: increase(tenon_source_retries[2m30s]) > 0 or increase(tenon_query_retries[2m30s]) > 0
        for: 3m
        annotations:
          summary: "{{ $labels.connector }} cannot read, and fails after retry.timeout.ms"
      - alert: RegistryIsAway
        expr: increase(tenon_registry_retries[2m30s]) > 3
        annotations:
          summary: "Converters on {{ $labels.instance }} wait for a schema registry, and fail after retry.timeout.ms"
      - alert: BadRecords
        # A table's series may start with its first reject, and then only the task's series shows an increase.
        expr: >
          increase(tenon_sink_table_records_rejected[5m]) > 0
          or on (connector, task) increase(tenon_sink_records_rejected[5m]) > 0 or increase(tenon_query_records_rejected[5m]) > 0
          or increase(tenon_source_records_rejected[5m]) > 0 or increase(tenon_sql_records_rejected[5m]) > 0
          or increase(connect_records_skipped[5m]) > 0
        annotations:
          summary: "{{ $labels.connector }} has refused records{{ with $labels.table }} for {{ . }}{{ end }}. See its dead-letter topic, or the log"
      - alert: RecordsAreLate
        expr: increase(tenon_sql_records_late[5m]) > 0
        annotations:
          summary: "Records have missed windows of {{ $labels.statement }} in {{ $labels.connector }}. See its topic for late records"
      - alert: CursorHeldBack
        expr: tenon_source_cursor_held_ms > 300000
        annotations:
          summary: "An open transaction holds {{ $labels.connector }} back. The log names its session"
      - alert: QueryFallsBehind
        expr: tenon_query_lag > 100000 and deriv(tenon_query_lag[10m]) > 0
        for: 15m
        annotations:
          summary: "{{ $labels.connector }} reads more slowly than its topics grow"
      - alert: ScriptFallsBehind
        expr: tenon_sql_lag > 100000 and deriv(tenon_sql_lag[10m]) > 0
        for: 15m
        annotations:
          summary: "{{ $labels.statement }} of {{ $labels.connector }} reads more slowly than its source grows"
      - alert: LookupFails
        expr: increase(tenon_lookup_numloadfailures[5m]) > 0
        annotations:
          summary: "The lookup of {{ $labels.table }} cannot reach its database"
      - alert: TopicTableIsStale
        expr: tenon_topic_lookup_staleness_ms > 60000
        for: 5m
        annotations:
          summary: "The table of {{ $labels.topic }} is over a minute behind"
