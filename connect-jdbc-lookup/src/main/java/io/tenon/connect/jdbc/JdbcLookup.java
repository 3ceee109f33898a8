package io.tenon.connect.jdbc;

import io.tenon.connect.core.join.LookupStage;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.jdbc.lookup.JdbcLookupOptions;
import io.tenon.connect.jdbc.lookup.JdbcTableHandle;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;

/** Joins each record to the rows of a database table or query, as a transform or as a stage. */
public final class JdbcLookup<R extends ConnectRecord<R>> extends LookupStage<R> {
  @Override
  public ConfigDef config() {
    return JdbcLookupOptions.definition();
  }

  @Override
  protected LookupStage.TableHandle createHandle(
      Map<String, ?> options, boolean inStage, Clock clock) {
    JdbcLookupOptions parsed = JdbcLookupOptions.of(options, inStage);
    return new JdbcTableHandle(parsed, Dialects.checked(parsed.connection()), clock);
  }
}
