package io.tenon.connect.jdbc;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.join.Join;
import io.tenon.connect.core.plugin.Metrics;
import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.core.stage.Results;
import io.tenon.connect.core.stage.Stage;
import io.tenon.connect.jdbc.lookup.JdbcLookupOptions;
import io.tenon.connect.jdbc.lookup.SharedLookupTable;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** Joins each record to the rows of a database table or query, as a transform or as a stage. */
public final class JdbcLookup<R extends ConnectRecord<R>> implements Stage<R>, Versioned {
  private @Nullable SharedLookupTable table;
  private @Nullable Join join;

  @Override
  public String version() {
    return Version.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return JdbcLookupOptions.definition();
  }

  /** Opens nothing: a worker waits for this call, and does not always close what it configures. */
  @Override
  public void configure(Map<String, ?> config) {
    setUp(JdbcLookupOptions.of(config, false));
  }

  @Override
  public void configureStage(Map<String, ?> config, Metrics metrics) {
    setUp(JdbcLookupOptions.of(config, true)).showIn(metrics);
  }

  @Override
  public @Nullable R apply(R record) {
    return requireNonNull(join).apply(record);
  }

  @Override
  public void applyAll(List<R> records, Results<R> results) {
    requireNonNull(join).applyAll(records, results);
  }

  @Override
  public boolean keepsTopic(Map<String, String> options) {
    return true;
  }

  @Override
  public void check() {
    requireNonNull(table).check();
  }

  @Override
  public void abort(Thread caller) {
    requireNonNull(table).abort(caller);
  }

  @Override
  public void close() {
    if (table != null) {
      table.close();
    }
  }

  private SharedLookupTable setUp(JdbcLookupOptions options) {
    table = new SharedLookupTable(options, Dialects.of(options.connection()));
    join = new Join(options.join(), table);
    return table;
  }
}
