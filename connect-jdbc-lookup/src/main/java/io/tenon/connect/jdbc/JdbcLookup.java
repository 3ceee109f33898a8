package io.tenon.connect.jdbc;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.join.Join;
import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.jdbc.lookup.JdbcLookupOptions;
import io.tenon.connect.jdbc.lookup.SharedLookupTable;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/** Joins each record to a row of a database table. */
public final class JdbcLookup<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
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
    JdbcLookupOptions options = JdbcLookupOptions.of(config);
    table = new SharedLookupTable(options, Dialects.of(options.connection()));
    join = new Join(options.join(), table);
  }

  @Override
  public @Nullable R apply(R record) {
    return requireNonNull(join).apply(record);
  }

  @Override
  public void close() {
    if (table != null) {
      table.close();
    }
  }
}
