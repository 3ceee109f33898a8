package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Rows;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The table that a change event comes from. A name that the event lacks is empty.
 *
 * @param connector the capturing connector's {@code topic.prefix}
 * @param schema the table's schema, or its database where that has no schemas
 */
public record SourceTableName(String connector, String schema, String table) {
  /** Reads an event's {@code source} object. */
  public static SourceTableName of(@Nullable Object source) {
    String schema = text(source, "schema");
    return new SourceTableName(
        text(source, "name"),
        schema.isEmpty() ? text(source, "db") : schema,
        text(source, "table"));
  }

  /** Whether the topic has the name that Debezium gives to the topic of this table alone. */
  public boolean hasOwnTopic(String topic) {
    return !table.isEmpty() && letters(topic).endsWith(letters("." + schema + "." + table));
  }

  /** A hash of this text is stored. */
  @Override
  public String toString() {
    return connector + "." + schema + "." + table;
  }

  /** Debezium replaces what a topic's name cannot hold, and its delimiter is an option. */
  private static String letters(String name) {
    return name.replaceAll("[^A-Za-z0-9]", ".");
  }

  private static String text(@Nullable Object source, String field) {
    return Objects.toString(Rows.get(source, field), "");
  }
}
