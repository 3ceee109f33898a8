package io.tenon.connect.jdbc.lookup;

import io.tenon.connect.core.join.JoinOptions;
import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.plugin.Refusals;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.jdbc.connection.ConnectionOptions;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** The JDBC lookup's configuration. */
public record JdbcLookupOptions(
    ConnectionOptions connection, TableName table, JoinOptions join, @Nullable CacheOptions cache) {
  static final String TABLE = "table";
  private static final String PARTIAL = "set lookup.cache=PARTIAL and lookup.partial-cache.*";
  private static final Refusals REFUSALS =
      new Refusals()
          .refuse("query", "make it a view, and name that in table")
          .refuse("multiple.matches", "join on columns that are unique", "fail")
          .refuse("lookup.miss.retry.timeout.ms", "a miss is final", "0")
          .refuse("lookup.max-retries", "outages are retried for a time; set retry.timeout.ms")
          .refuse("lookup.cache.max-rows", PARTIAL)
          .refuse("lookup.cache.ttl", PARTIAL)
          .refuse("lookup.cache.caching-missing-key", PARTIAL);

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    ConnectionOptions.define(definition);
    new OptionGroup(definition, "Table")
        .required(
            TABLE,
            ConfigDef.Type.STRING,
            OptionGroup.parsedBy(TableName::parse),
            "The table or view to join to, as `table` or `schema.table`.");
    JoinOptions.define(definition);
    CacheOptions.define(definition);
    return definition;
  }

  public static JdbcLookupOptions of(Map<String, ?> options) {
    REFUSALS.enforce(options);
    AbstractConfig config = new AbstractConfig(definition(), options, false);
    return new JdbcLookupOptions(
        ConnectionOptions.of(config),
        TableName.parse(config.getString(TABLE)),
        JoinOptions.of(config),
        CacheOptions.of(config));
  }
}
